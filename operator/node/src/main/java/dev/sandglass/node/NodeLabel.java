package dev.sandglass.node;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.node.host.Json;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Shows on the Node object whether it takes sandboxes: a label for the scheduler, and a report and an Event for people. */
final class NodeLabel {
    private final KubernetesClient client;
    private final String nodeName;

    NodeLabel(KubernetesClient client, String nodeName) {
        this.client = client;
        this.nodeName = nodeName;
    }

    void publish(SelfTestReport report) throws IOException {
        Node node = client.nodes().withName(nodeName).get();
        if (node == null) {
            throw new IOException("node " + nodeName + " does not exist");
        }
        String label = report.passed() ? "true" : null;
        boolean reported = SelfTestReport.fromAnnotations(node.getMetadata().getAnnotations())
                .equals(Optional.of(report));
        if (reported && Objects.equals(label, node.getMetadata().getLabels().get(Names.NODE_READY_LABEL))) {
            return;
        }
        Map<String, Object> metadata = Map.of(
                "labels", Collections.singletonMap(Names.NODE_READY_LABEL, label), // A null removes the label.
                "annotations", Map.of(Names.SELF_TEST_ANNOTATION, report.toJson()));
        client.resource(node).patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(Map.of("metadata", metadata)));
        recordEvent(report);
    }

    private void recordEvent(SelfTestReport report) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        client.resource(new EventBuilder()
                        .withNewMetadata()
                        .withGenerateName(nodeName + ".")
                        .withNamespace("default")
                        .endMetadata()
                        // `kubectl describe node` looks for Events whose uid is the node's name.
                        .withNewInvolvedObject()
                        .withApiVersion("v1")
                        .withKind("Node")
                        .withName(nodeName)
                        .withUid(nodeName)
                        .endInvolvedObject()
                        .withNewSource("sandglass-agent", nodeName)
                        .withType(report.passed() ? "Normal" : "Warning")
                        .withReason(report.passed() ? "SandglassReady" : "SandglassUnavailable")
                        .withMessage(report.message())
                        .withFirstTimestamp(now)
                        .withLastTimestamp(now)
                        .withCount(1)
                        .build())
                .create();
    }
}
