package dev.sandglass.e2e.node;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.ClockReader;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@Disruptive
class AgentOutageIT {
    private static final Duration TOLERANCE = Duration.ofMillis(50);

    @Test
    void withoutTheAgentNothingNewStartsAndWhatRunsKeepsWorking(TestNamespace namespace, TestCluster cluster)
            throws IOException {
        Guests.apply(namespace, "doomed", "");
        Guests.start(namespace, "old", "clock: {offset: -400d}");
        namespace.awaitCondition("sandbox/doomed", "Ready");
        JsonNode reported = namespace.get("sandbox/old").at("/status/clock");
        List<String> containerds = containerdPids(cluster);

        cluster.agent().stop();
        Guests.apply(namespace, "shifted", "clock: {offset: -30d}");
        Guests.apply(namespace, "plain", "");

        for (String name : List.of("shifted", "plain")) {
            eventually("the cause in the status")
                    .untilAsserted(() -> assertThat(namespace
                                    .get("sandbox/" + name)
                                    .at("/status/conditions")
                                    .valueStream())
                            .anySatisfy(condition -> {
                                assertThat(condition.path("reason").asText()).isEqualTo("RuntimeError");
                                assertThat(condition.path("message").asText())
                                        .contains("the node agent is not running");
                            }));
            JsonNode status = namespace.get("sandbox/" + name).get("status");
            assertThat(status.get("phase").asText()).isEqualTo("Pending");
            assertThat(status.has("clock")).isFalse();
            assertThat(namespace
                            .kubectl("wait", "sandbox/" + name, "--for=condition=Ready", "--timeout=0")
                            .run()
                            .succeeded())
                    .isFalse();
            assertThat(namespace.tryExec(name, "date").succeeded()).isFalse();
        }
        try (ClockReader guest = new ClockReader(namespace, "old")) {
            guest.assertOffset(Duration.ofDays(-400), TOLERANCE);
        }
        namespace.kubectl("delete", "sandbox", "doomed", "--cascade=foreground").output();
        // The next agent has only the sandbox itself to learn the clock from.
        namespace.kubectl("annotate", "pod", "old", "sandglass.dev/report-").output();

        cluster.agent().start();

        namespace.awaitCondition("sandbox/shifted", "Ready");
        try (ClockReader guest = new ClockReader(namespace, "shifted")) {
            guest.assertOffset(Duration.ofDays(-30), TOLERANCE);
        }
        eventually("the report to be back").untilAsserted(() -> {
            assertThat(namespace.get("pod/old").at("/metadata/annotations").has("sandglass.dev/report"))
                    .isTrue();
            assertThat(namespace.get("sandbox/old").at("/status/clock")).isEqualTo(reported);
        });
        assertThat(containerdPids(cluster)).as("containerd was not restarted").isEqualTo(containerds);
    }

    private static List<String> containerdPids(TestCluster cluster) {
        return cluster.nodes().stream()
                .map(node -> cluster.onNode(node, "sh", "-c", "grep -lx containerd /proc/[0-9]*/comm 2>/dev/null; true")
                        .output())
                .peek(found -> assertThat(found).isNotEmpty())
                .toList();
    }
}
