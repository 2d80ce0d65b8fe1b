package dev.sandglass.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartupTaintTest {
    private static final Taint OWN = new Taint("NoSchedule", Names.STARTUP_TAINT, null, null);
    private static final Taint OTHER = new Taint("NoSchedule", "dedicated", null, "batch");

    @ParameterizedTest
    @CsvSource({
        // The RuntimeClass's pool, whether the node has the taint, whether it refuses, and whether it should have it.
        "sandboxes, true, false, false",
        "sandboxes, true, true, true",
        "sandboxes, false, true, true",
        "sandboxes, false, false, false",
        "another, false, true, false",
        ", false, true, false",
        ", true, true, true",
        ", true, false, false"
    })
    void onlyANodeThatSandboxesSelectIsTaintedAndOnlyWhileItRefuses(
            String pool, boolean tainted, boolean refuses, boolean wanted) {
        Node node = new NodeBuilder()
                .withNewMetadata()
                .addToLabels("pool", "sandboxes")
                .endMetadata()
                .withNewSpec()
                .withTaints(tainted ? List.of(OTHER, OWN) : List.of(OTHER))
                .endSpec()
                .build();

        assertThat(new StartupTaint(pool == null ? Map.of() : Map.of("pool", pool)).taintsFor(node, refuses))
                .isEqualTo(wanted ? List.of(OTHER, OWN) : List.of(OTHER));
    }
}
