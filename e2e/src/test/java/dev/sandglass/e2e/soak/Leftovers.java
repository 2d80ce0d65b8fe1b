package dev.sandglass.e2e.soak;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the pods, processes, mounts, files and objects that nothing accounts for. */
final class Leftovers {
    private static final Pattern ID = Pattern.compile("(?<!/engines/)\\p{XDigit}{64}");
    private static final String ALL = "id!=none";
    private static final String OF_RELEASE = "labels.\"io.kubernetes.pod.namespace\"==" + Release.NAMESPACE;
    private static final String SNAPSHOTS = "/var/lib/sandglass/snapshots";
    private static final String LISTING = """
            for process in /proc/[0-9]*; do tr '\\0' ' ' <$process/cmdline; echo; done 2>/dev/null
            cut -d ' ' -f 5 /proc/1/mountinfo
            find /run/sandglass/sandboxes /run/containerd/sandglass /var/lib/sandglass/snapshots ! -type d 2>/dev/null
            find /run/sandglass/sandboxes /run/containerd/io.containerd.runtime.v2.task -mindepth 1 -maxdepth 2 2>/dev/null; true
            """;

    private final TestCluster cluster;
    private final TestNamespace namespace;
    private final TestBucket bucket;
    private final List<String> earlier;

    /** Notes what other tests have left. */
    Leftovers(TestCluster cluster, TestNamespace namespace, TestBucket bucket) {
        this.cluster = cluster;
        this.namespace = namespace;
        this.bucket = bucket;
        this.earlier = onNodes(OF_RELEASE);
    }

    /** While sandboxes run. A hold that stays would forbid every pause of its sandbox. A note of a signal goes with the sandbox. */
    void awaitNoneOfContainers() {
        eventually("the nodes to have nothing of dead containers")
                .untilAsserted(() -> assertThat(onNodes(ALL))
                        .filteredOn(line -> !line.contains(SNAPSHOTS) && !line.contains("/signalled."))
                        .isSubsetOf(earlier));
    }

    /** Once all is deleted. */
    void awaitNone() {
        eventually("the pods to go")
                .untilAsserted(() -> assertThat(namespace
                                .kubectl("get", "pods", "--output=name")
                                .output())
                        .isEmpty());
        eventually("the nodes to be clean")
                .untilAsserted(() -> assertThat(onNodes(OF_RELEASE)).isSubsetOf(earlier));
        // Engines, and deletions that an agent has missed, wait for a sweep of the bucket. A start brings that forward.
        cluster.agent().restart();
        eventually("the bucket to be empty").untilAsserted(() -> {
            assertThat(bucket.objects("")).isEmpty();
            assertThat(bucket.unfinishedUploads()).isEmpty();
        });
    }

    /** Holds, snapshots, and what belongs to any container but those that this filter of ctr finds. */
    private List<String> onNodes(String accountedFor) {
        List<String> found = new ArrayList<>();
        for (String node : cluster.nodes()) {
            List<String> own = cluster.onNode(node, "ctr", "--namespace=k8s.io", "containers", "list", "--quiet")
                    .with(accountedFor)
                    .output()
                    .lines()
                    .toList();
            cluster.onNode(node, "sh", "-c", LISTING)
                    .output()
                    .lines()
                    .filter(line -> line.startsWith(SNAPSHOTS)
                            || line.contains("/hold.")
                            || ID.matcher(line).results().anyMatch(id -> !own.contains(id.group())))
                    .forEach(line -> found.add(node + ": " + line));
        }
        return found;
    }
}
