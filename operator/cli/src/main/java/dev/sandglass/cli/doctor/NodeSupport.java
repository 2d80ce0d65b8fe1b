package dev.sandglass.cli.doctor;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.UnsupportedNodes;
import java.util.List;
import java.util.Optional;

/** What a Node object tells of whether Sandglass can run there. Only the agent's self-test can tell the rest. */
final class NodeSupport {
    private NodeSupport() {}

    /** Whether the chart's pods select it. */
    static boolean fitsImage(Node node) {
        return otherPlatform(node).isEmpty();
    }

    /** Why Sandglass cannot run there. */
    static Optional<String> obstacle(Node node) {
        return otherPlatform(node)
                .or(() -> virtual(node))
                .or(() -> UnsupportedNodes.cause(node.info("osImage"), node.info("containerRuntimeVersion")));
    }

    /** The value of the chart that it needs, with the cause. */
    static Optional<String> neededValue(Node node) {
        return node.info("osImage").startsWith("Container-Optimized OS")
                ? Optional.of("set agent.dataDir=" + Names.COS_DATA_DIR + ", since no program can run from its /var")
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

    private static Optional<String> virtual(Node node) {
        return node.label("eks.amazonaws.com/compute-type").equals("fargate")
                        || node.label("type").equals("virtual-kubelet")
                ? Optional.of("it is a virtual node, which has no machine for the agent to set up")
                : Optional.empty();
    }
}
