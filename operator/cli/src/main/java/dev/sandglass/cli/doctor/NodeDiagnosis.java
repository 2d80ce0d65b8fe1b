package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.client.internal.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Judges one node.
 *
 * @param selector the labels by which the RuntimeClass sends sandboxes to nodes
 */
record NodeDiagnosis(Map<String, String> selector, Instant now) {
    static final Map<String, String> DEFAULT_SELECTOR = Map.of(Names.NODE_READY_LABEL, "true");

    /** As long as the Cluster Autoscaler gives a new node by default. */
    private static final Duration LONGEST_START = Duration.ofMinutes(15);

    private static final String KEEP_OFF = "; keep the agent off it with agent.nodeSelector";

    /** Whether users choose the nodes by labels of their own, so that an autoscaler can add the first. */
    boolean scalesFromZero() {
        return !selector.containsKey(Names.NODE_READY_LABEL);
    }

    String labels() {
        return selector.entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue())
                .sorted()
                .collect(Collectors.joining(","));
    }

    static Finding beforeInstall(Node node) {
        Optional<String> obstacle = NodeSupport.obstacle(node);
        if (obstacle.isPresent()) {
            return Finding.note(
                    node.check(), "not supported: " + obstacle.get() + (NodeSupport.fitsImage(node) ? KEEP_OFF : ""));
        }
        if (node.info("containerRuntimeVersion").isEmpty()) {
            return Finding.note(node.check(), "it names no runtime yet; see kubectl describe node " + node.name());
        }
        List<String> parts = new ArrayList<>(List.of("Sandglass can run here (" + NodeSupport.describe(node) + ")"));
        NodeSupport.neededValue(node).ifPresent(parts::add);
        // Kubernetes lifts its own taints of a node's state, and the agent lifts ours.
        List<String> taints = node.taints().stream()
                .filter(key -> !key.startsWith("node.kubernetes.io/") && !key.equals(Names.STARTUP_TAINT))
                .toList();
        if (!taints.isEmpty()) {
            parts.add("for sandboxes to come here, runtimeClass.tolerations must cover " + String.join(", ", taints));
        }
        return Finding.ok(node.check(), String.join("; ", parts));
    }

    Finding of(Node node, @Nullable JsonNode agent) {
        Optional<String> obstacle = NodeSupport.obstacle(node);
        boolean held = node.taints().contains(Names.STARTUP_TAINT);
        boolean refused = node.selfTest().filter(report -> !report.passed()).isPresent();
        if (held
                && !refused
                && obstacle.isEmpty()
                && now.isBefore(node.created().plus(LONGEST_START))) {
            return Finding.note(node.check(), "it is starting, and gets sandboxes once its agent has lifted its taint");
        }
        String unsupported =
                obstacle.map(cause -> "; it is not supported: " + cause).orElse("");
        if (agent == null) {
            return withoutAgent(node, held, unsupported);
        }
        if (!node.isReady()) {
            return Finding.fault(node.check(), "it is not Ready; see kubectl describe node " + node.name());
        }
        Optional<String> problem = problem(node, agent, held);
        if (problem.isEmpty()) {
            return passed(node);
        }
        String advice = obstacle.isPresent()
                ? unsupported + KEEP_OFF
                : NodeSupport.neededValue(node)
                        .filter(value -> !agent.path("spec").toString().contains(Names.COS_DATA_DIR))
                        .map(value -> "; " + value)
                        .orElse("");
        String logs = "; see kubectl -n %s logs %s"
                .formatted(
                        agent.at("/metadata/namespace").asText(),
                        agent.at("/metadata/name").asText());
        return Finding.fault(node.check(), problem.get() + logs + advice);
    }

    private Finding withoutAgent(Node node, boolean held, String unsupported) {
        if (!node.matches(selector)) {
            return Finding.note(node.check(), "it has no agent, and gets no sandboxes" + unsupported);
        }
        if (held) {
            return Finding.fault(
                    node.check(),
                    "it has no agent to lift its start-up taint"
                            + (unsupported.isEmpty()
                                    ? "; check agent.nodeSelector and agent.tolerations"
                                    : unsupported));
        }
        String label = scalesFromZero()
                ? selector.keySet().stream().sorted().findFirst().orElseThrow()
                : Names.NODE_READY_LABEL;
        return Finding.fault(
                node.check(),
                "it is sent sandboxes, but has no agent to start them; bring the agent back, or run kubectl label node "
                        + node.name() + " " + label + "-" + unsupported);
    }

    private static Optional<String> problem(Node node, JsonNode agent, boolean held) {
        SelfTestReport report = node.selfTest().orElse(null);
        if (report == null) {
            return Optional.of("its agent has reported no self-test yet");
        }
        if (!report.passed()) {
            return Optional.of("its self-test has failed: " + report.message());
        }
        if (!node.matches(DEFAULT_SELECTOR) || !Resource.holds(agent, "Ready")) {
            return Optional.of("its agent is not ready");
        }
        return held ? Optional.of("its agent has not lifted its start-up taint") : Optional.empty();
    }

    private Finding passed(Node node) {
        if (!node.matches(selector)) {
            return Finding.note(
                    node.check(), "its self-test has passed, but sandboxes go only to nodes with " + labels());
        }
        return node.isCordoned()
                ? Finding.note(
                        node.check(), "it is cordoned, and gets no sandboxes until kubectl uncordon " + node.name())
                : Finding.ok(
                        node.check(),
                        "its self-test has passed, on gVisor "
                                + node.selfTest().orElseThrow().engineVersion());
    }
}
