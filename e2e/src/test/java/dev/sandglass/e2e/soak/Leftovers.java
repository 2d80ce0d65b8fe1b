package dev.sandglass.e2e.soak;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.cluster.Release;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the pods, processes, mounts, files and objects that nothing accounts for. */
final class Leftovers {
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{64}");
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
        this.earlier = onNodes();
    }

    void awaitNone() {
        eventually("the pods to go")
                .untilAsserted(() -> assertThat(namespace
                                .kubectl("get", "pods", "--output=name")
                                .output())
                        .isEmpty());
        eventually("the nodes to be clean")
                .untilAsserted(() -> assertThat(onNodes()).isSubsetOf(earlier));
        // A deletion that an agent has missed waits for its next sweep of the bucket, which a start brings forward.
        if (!bucket.objects("").stream().allMatch(key -> key.contains("/engines/"))) {
            cluster.agent().restart();
        }
        eventually("the bucket to be clean")
                .untilAsserted(() -> assertThat(bucket.objects("")).noneMatch(key -> key.contains(namespace.name())));
    }

    /** What belongs to a container other than the release's own, or to a snapshot. */
    private List<String> onNodes() {
        List<String> found = new ArrayList<>();
        for (String node : cluster.nodes()) {
            List<String> own = cluster.onNode(node, "ctr", "--namespace=k8s.io", "containers", "list", "--quiet")
                    .with("labels.\"io.kubernetes.pod.namespace\"==" + Release.NAMESPACE)
                    .output()
                    .lines()
                    .toList();
            cluster.onNode(node, "sh", "-c", LISTING)
                    .output()
                    .lines()
                    .filter(line -> line.startsWith("/var/lib/sandglass/snapshots")
                            || ID.matcher(line).results().anyMatch(id -> !own.contains(id.group())))
                    .forEach(line -> found.add(node + ": " + line));
        }
        return found;
    }
}
