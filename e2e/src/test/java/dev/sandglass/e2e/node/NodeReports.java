package dev.sandglass.e2e.node;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.e2e.harness.TestCluster;

/** Waits for what an agent says of its node. */
final class NodeReports {
    private NodeReports() {}

    static void awaitRefusal(TestCluster cluster, String node, String... words) {
        eventually(node + " to refuse sandboxes").untilAsserted(() -> {
            var metadata = cluster.client().nodes().withName(node).get().getMetadata();
            assertThat(SelfTestReport.fromAnnotations(metadata.getAnnotations()))
                    .hasValueSatisfying(report -> assertThat(report.message()).contains(words));
            assertThat(metadata.getLabels()).doesNotContainKey(Names.NODE_READY_LABEL);
        });
    }

    static SelfTestReport awaitLabel(TestCluster cluster, String node) {
        var labelled = eventually(node + " to take sandboxes")
                .until(
                        () -> cluster.client().nodes().withName(node).get().getMetadata(),
                        metadata -> metadata.getLabels().containsKey(Names.NODE_READY_LABEL));
        return SelfTestReport.fromAnnotations(labelled.getAnnotations()).orElseThrow();
    }
}
