package dev.sandglass.cli.doctor;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a Node object tells of whether Sandglass can run there. Only the agent's self-test can tell the rest. */
final class NodeSupport {
    static final String COS_DATA_DIR = "/home/kubernetes/sandglass";

    private static final Pattern OLD_CONTAINERD = Pattern.compile("containerd://v?((0\\.\\d+|1\\.[0-6])(\\D.*)?)");

    private NodeSupport() {}

    /** Whether the chart's pods select it. */
    static boolean fitsImage(Node node) {
        return otherPlatform(node).isEmpty();
    }

    /** Why Sandglass cannot run there. */
    static Optional<String> obstacle(Node node) {
        return otherPlatform(node).or(() -> closedSystem(node)).or(() -> otherRuntime(node));
    }

    /** The value of the chart that it needs, with the cause. */
    static Optional<String> neededValue(Node node) {
        return node.info("osImage").startsWith("Container-Optimized OS")
                ? Optional.of("set agent.dataDir=" + COS_DATA_DIR + ", since no program can run from its /var")
                : Optional.empty();
    }

    static String describe(Node node) {
        return String.join(
                ", ",
                List.of(
                        node.info("osImage"),
                        node.info("containerRuntimeVersion").replace("://", " "),
                        "kubelet " + node.info("kubeletVersion")));
    }

    private static Optional<String> otherPlatform(Node node) {
        String system = node.info("operatingSystem");
        String architecture = node.info("architecture");
        if (!system.isEmpty() && !system.equals("linux")) {
            return Optional.of("it runs " + system + ", and gVisor needs Linux");
        }
        return architecture.isEmpty() || architecture.equals("amd64")
                ? Optional.empty()
                : Optional.of("it is " + architecture + ", and Sandglass runs only on amd64");
    }

    private static Optional<String> closedSystem(Node node) {
        if (node.label("eks.amazonaws.com/compute-type").equals("fargate")
                || node.label("type").equals("virtual-kubelet")) {
            return Optional.of("it is a virtual node, which has no machine for the agent to set up");
        }
        return List.of("Talos", "Bottlerocket").stream()
                .filter(node.info("osImage")::startsWith)
                .findFirst()
                .map(system -> system + " writes containerd's configuration itself, and lets no pod add a runtime");
    }

    private static Optional<String> otherRuntime(Node node) {
        String runtime = node.info("containerRuntimeVersion");
        if (!runtime.isEmpty() && !runtime.startsWith("containerd://")) {
            String name = runtime.replaceFirst("://.*", "").replace("cri-o", "CRI-O");
            return Optional.of("its runtime is " + name + ", and Sandglass needs containerd");
        }
        Matcher old = OLD_CONTAINERD.matcher(runtime);
        return old.matches()
                ? Optional.of("it has containerd " + old.group(1) + ", and Sandglass needs 1.7 or later")
                : Optional.empty();
    }
}
