package dev.sandglass.e2e.harness;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The gVisor kernel of a pod's current sandbox, on its node. */
public record Sentry(TestCluster cluster, String node, String sandboxId, List<String> plan) {
    public static Sentry of(TestCluster cluster, TestNamespace namespace, String podName) {
        namespace.awaitPod(podName);
        return ofStarting(cluster, namespace, podName);
    }

    /** Does not wait for the pod's containers. */
    public static Sentry ofStarting(TestCluster cluster, TestNamespace namespace, String podName) {
        Pod pod = eventually("a report on " + podName)
                .until(
                        () -> namespace.client().pods().withName(podName).get(),
                        found -> found != null
                                && found.getMetadata().getAnnotations().containsKey(Names.REPORT_ANNOTATION));
        String node = pod.getSpec().getNodeName();
        String id = NodeReport.fromAnnotations(pod.getMetadata().getAnnotations())
                .orElseThrow()
                .sandboxId();
        return new Sentry(
                cluster, node, id, read(cluster, node, id, "plan").lines().toList());
    }

    public boolean isAlive() {
        return cluster.onNode(node, "test", "-e", "/proc/" + planned("sentry") + "/exe")
                .run()
                .succeeded();
    }

    /** As runsc tells it. */
    public boolean isPaused() {
        return Guests.json(cluster.onNode(node, "sh", "-c", runsc("state")).output())
                .get("status")
                .asText()
                .equals("paused");
    }

    /** The names of the annotations that containerd has handed to runsc. */
    public List<String> annotations() {
        String bundle = Guests.json(read(cluster, node, sandboxId, "record.json"))
                .get("bundle")
                .asText();
        return Guests.json(cluster.onNode(node, "cat", bundle + "/config.json").output())
                .get("annotations")
                .propertyStream()
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Ends it as a crash would. */
    public void kill() {
        signal("KILL");
    }

    public void signal(String name) {
        cluster.sh(node, "kill -" + name + " " + planned("sentry"));
    }

    /** Waits for a file of this pattern in the sandbox's folder. */
    public void awaitMark(String pattern) {
        eventually("the mark " + pattern)
                .until(() -> cluster.onNode(node, "sh", "-c", "ls " + file(sandboxId, pattern))
                        .run()
                        .succeeded());
    }

    /** A line for the node's shell that gives this sandbox's runsc a verb, past the launcher and the agent. */
    public String runsc(String verb) {
        String root = Guests.json(read(cluster, node, sandboxId, "record.json"))
                .get("runscRoot")
                .asText();
        return String.join(" ", planned("runsc"), "--root", root, verb, sandboxId);
    }

    /** Gives runsc a verb, and leaves the node as a launcher does that is killed right after that. */
    public void interruptAfter(String verb) {
        String steps = "touch %s; %s".formatted(file(sandboxId, "changing"), runsc(verb));
        cluster.onNode(node, "flock", folder(sandboxId), "sh", "-ec", steps).output();
    }

    /**
     * Stalls the step that a request leads to, by holding the launcher's lock, and does something in the midst of it.
     *
     * @param verb the launcher's: {@code freeze}, {@code pause} or {@code resume}
     */
    public void amid(String verb, Runnable request, Runnable meanwhile) throws IOException {
        Process holder = cluster.onNode(node, "flock", folder(sandboxId), "sh", "-c", "echo locked; exec cat")
                .start();
        Closeable lock = holder.getOutputStream();
        try (lock) {
            assertThat(holder.inputReader(US_ASCII).readLine()).isEqualTo("locked");
            request.run();
            eventually("the launcher to begin to " + verb)
                    .until(this::usersOfTheLock, users -> users.contains(" " + verb + " "));
            meanwhile.run();
        }
    }

    /** The command lines of the processes that hold it or wait for it. */
    private String usersOfTheLock() {
        String script = """
                for file in $(grep -ls "$0" /proc/[0-9]*/cmdline); do
                  if ls -l "${file%cmdline}fd" | grep -q "/$0$"; then tr '\\0' ' ' < "$file"; fi
                done
                """;
        return cluster.onNode(node, "sh", "-c", script, sandboxId).run().stdout();
    }

    private String planned(String key) {
        return plan.stream()
                .filter(line -> line.startsWith(key + " "))
                .findFirst()
                .orElseThrow()
                .substring(key.length() + 1);
    }

    private static String read(TestCluster cluster, String node, String id, String file) {
        return cluster.onNode(node, "cat", file(id, file)).output();
    }

    private static String file(String id, String name) {
        return folder(id) + "/" + name;
    }

    private static String folder(String id) {
        return "/run/sandglass/sandboxes/" + id;
    }
}
