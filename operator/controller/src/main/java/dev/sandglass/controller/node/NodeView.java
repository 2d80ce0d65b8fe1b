package dev.sandglass.controller.node;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The facts about a node that decisions rest on.
 *
 * @param refusal why it has failed its self-test
 * @param cpuFeatures as its agent has {@link SelfTestReport#cpuFeatures reported} them
 */
public record NodeView(
        String name,
        Map<String, String> labels,
        @Nullable String refusal,
        @Nullable String cpuFeatures) {
    public static NodeView of(Node node) {
        ObjectMeta metadata = node.getMetadata();
        Optional<SelfTestReport> report = SelfTestReport.fromAnnotations(metadata.getAnnotations());
        Optional<String> refusal = report.filter(test -> !test.passed()).map(SelfTestReport::message);
        // Thousands of nodes have only a few kinds of processor.
        Optional<String> features = report.map(SelfTestReport::cpuFeatures).map(String::intern);
        return new NodeView(metadata.getName(), metadata.getLabels(), refusal.orElse(null), features.orElse(null));
    }

    public boolean takesSandboxes() {
        return "true".equals(labels.get(Names.NODE_READY_LABEL));
    }

    public boolean hasLabels(Map<String, String> selector) {
        return labels.entrySet().containsAll(selector.entrySet());
    }
}
