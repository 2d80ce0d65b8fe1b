package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A finding for each node, and one more if none of them will do. */
record NodesCheck(Installation installation, Instant now) {
    private static final String NONE = "no node can start a sandbox; ";
    private static final String ADD_ONE = "add one that is Linux on amd64, with containerd 1.7 or later";

    List<Finding> beforeInstall(String check) {
        List<Finding> findings = new ArrayList<>();
        installation.nodes().forEach(node -> findings.add(NodeDiagnosis.beforeInstall(node)));
        if (!anyOk(findings)) {
            findings.add(Finding.fault(check, NONE + ADD_ONE));
        }
        return findings;
    }

    List<Finding> run(String check) {
        return installation.isAbsent() ? notInstalled(check) : installed(check);
    }

    private List<Finding> notInstalled(String check) {
        List<Finding> findings = new ArrayList<>(beforeInstall(check));
        if (anyOk(findings)) {
            findings.add(Finding.fault(check, NONE + Doctor.INSTALL));
        }
        return findings;
    }

    private List<Finding> installed(String check) {
        List<Node> nodes = installation.nodes();
        Map<String, JsonNode> agents = new HashMap<>();
        installation
                .pods("agent")
                .forEach(pod -> agents.merge(
                        nodeOf(pod), pod, (first, second) -> Resource.holds(first, "Ready") ? first : second));
        NodeDiagnosis diagnosis = new NodeDiagnosis(selector(), now);
        List<Finding> findings = new ArrayList<>();
        boolean selectedNodeFails = false;
        for (Node node : nodes) {
            Finding finding = diagnosis.of(node, agents.get(node.name()));
            findings.add(finding);
            selectedNodeFails |= finding.status() == Finding.Status.FAULT && node.matches(diagnosis.selector());
        }
        if (anyOk(findings)) {
            return findings;
        }
        if (diagnosis.scalesFromZero() && !selectedNodeFails && hasDaemonSet()) {
            findings.add(Finding.note(
                    check,
                    "no node takes sandboxes yet; they wait for one with " + diagnosis.labels()
                            + ", as an autoscaler may add"));
        } else if (!nodes.isEmpty() && nodes.stream().noneMatch(NodeSupport::fitsImage)) {
            findings.add(Finding.fault(check, NONE + ADD_ONE));
        } else {
            findings.add(Finding.fault(
                    check,
                    NONE
                            + (agents.isEmpty()
                                    ? Doctor.INSTALL + ", and check its agent.nodeSelector and agent.tolerations"
                                    : "fix one of those above")));
        }
        return findings;
    }

    private boolean hasDaemonSet() {
        return Installation.ifAllowed(() -> Optional.of(installation.agents().isPresent()))
                .orElse(true);
    }

    private Map<String, String> selector() {
        Map<String, String> labels = new HashMap<>();
        Installation.ifAllowed(installation::runtimeClass)
                .ifPresent(found -> found.at("/scheduling/nodeSelector")
                        .forEachEntry((key, value) -> labels.put(key, value.asText())));
        return labels.isEmpty() ? NodeDiagnosis.DEFAULT_SELECTOR : labels;
    }

    private static String nodeOf(JsonNode pod) {
        return pod.at("/spec/nodeName").asText();
    }

    private static boolean anyOk(List<Finding> findings) {
        return findings.stream().anyMatch(finding -> finding.status() == Finding.Status.OK);
    }
}
