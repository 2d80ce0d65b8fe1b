package dev.sandglass.node;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.node.io.Json;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows on the Node object whether it takes sandboxes: a label and a taint for the scheduler, a report and an Event for people. */
final class NodeLabel {
    private final KubernetesClient client;
    private final String nodeName;
    private final StartupTaint taint;

    NodeLabel(KubernetesClient client, String nodeName, StartupTaint taint) {
        this.client = client;
        this.nodeName = nodeName;
        this.taint = taint;
    }

    void publish(SelfTestReport report) throws IOException {
        if (show(report)) {
            recordEvent(report);
        }
    }

    boolean isSet() {
        return client.nodes()
                .withName(nodeName)
                .require()
                .getMetadata()
                .getLabels()
                .containsKey(Names.NODE_READY_LABEL);
    }

    void withdraw() throws IOException {
        show(null);
    }

    /** Returns whether the label or the report has changed. */
    private boolean show(@Nullable SelfTestReport report) throws IOException {
        Node node = client.nodes().withName(nodeName).get();
        if (node == null) {
            throw new IOException("node " + nodeName + " does not exist");
        }
        ObjectMeta metadata = node.getMetadata();
        String label = report != null && report.passed() ? "true" : null;
        boolean news =
                !SelfTestReport.fromAnnotations(metadata.getAnnotations()).equals(Optional.ofNullable(report))
                        || !Objects.equals(label, metadata.getLabels().get(Names.NODE_READY_LABEL));
        if (news) {
            // A null removes an entry.
            String annotation = report == null ? null : report.toJson();
            node = patch(
                    node,
                    Map.of(
                            "metadata",
                            Map.of(
                                    "labels", Collections.singletonMap(Names.NODE_READY_LABEL, label),
                                    "annotations", Collections.singletonMap(Names.SELF_TEST_ANNOTATION, annotation))));
        }
        List<Taint> taints = taint.taintsFor(node, report != null && !report.passed());
        if (!taints.equals(node.getSpec().getTaints())) {
            // The patch replaces the whole list, so it must fail if another has changed the node meanwhile.
            patch(
                    node,
                    Map.of(
                            "metadata",
                                    Map.of("resourceVersion", node.getMetadata().getResourceVersion()),
                            "spec", Map.of("taints", taints)));
        }
        return news;
    }

    private Node patch(Node node, Map<String, ?> changes) throws IOException {
        return client.resource(node).patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(changes));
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
