package dev.sandglass.e2e.node;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@Disruptive
class AgentOutageIT {
    @Test
    void withoutTheAgentNothingNewStartsAndWhatRunsKeepsWorking(TestNamespace namespace, TestCluster cluster)
            throws IOException {
        Guests.apply(namespace, "doomed", "");
        Guests.start(namespace, "old", "clock: {offset: -400d}");
        namespace.awaitCondition("sbx/doomed", "Ready");
        JsonNode reported = namespace.get("sbx/old").at("/status/clock");
        List<Long> containerds = containerdPids(cluster);

        cluster.agent().stop();
        Guests.apply(namespace, "shifted", "clock: {offset: -30d}");
        Guests.apply(namespace, "plain", "");

        assertWaitsForTheAgent(namespace, "shifted");
        assertWaitsForTheAgent(namespace, "plain");
        Guests.assertOffset(namespace, "old", Duration.ofDays(-400));
        namespace.kubectl("delete", "sbx", "doomed", "--cascade=foreground").output();
        // The next agent has only the sandbox itself to learn the clock from.
        namespace.kubectl("annotate", "pod", "old", "sandglass.dev/report-").output();

        cluster.agent().start();

        namespace.awaitCondition("sbx/shifted", "Ready");
        Guests.assertOffset(namespace, "shifted", Duration.ofDays(-30));
        eventually("the report to be back").untilAsserted(() -> {
            assertThat(namespace.get("pod/old").at("/metadata/annotations").has("sandglass.dev/report"))
                    .isTrue();
            assertThat(namespace.get("sbx/old").at("/status/clock")).isEqualTo(reported);
        });
        assertThat(containerdPids(cluster)).as("containerd was not restarted").isEqualTo(containerds);
    }

    private static void assertWaitsForTheAgent(TestNamespace namespace, String name) {
        SandboxHandle sandbox = new SandboxHandle(namespace, name);
        eventually("the cause in the status")
                .untilAsserted(() -> assertThat(
                                sandbox.get().at("/status/conditions").valueStream())
                        .anySatisfy(condition -> {
                            assertThat(condition.path("reason").asText()).isEqualTo("RuntimeError");
                            assertThat(condition.path("message").asText()).contains("the node agent is not running");
                        }));
        JsonNode status = sandbox.get().get("status");
        assertThat(status.get("phase").asText()).isEqualTo("Pending");
        assertThat(status.has("clock")).isFalse();
        Result ready = namespace
                .kubectl("wait", "sbx/" + name, "--for=condition=Ready", "--timeout=0")
                .run();
        assertThat(ready.succeeded()).isFalse();
        assertThat(namespace.tryExec(name, "date").succeeded()).isFalse();
    }

    private static List<Long> containerdPids(TestCluster cluster) {
        return cluster.nodes().stream()
                .map(node -> containerdPid(cluster, node))
                .toList();
    }

    /** The lowest, because a child of containerd has its name until it has become another program. */
    private static long containerdPid(TestCluster cluster, String node) {
        return cluster.sh(node, "grep -lx containerd /proc/[0-9]*/comm 2>/dev/null | cut -d / -f 3")
                .lines()
                .mapToLong(Long::parseLong)
                .min()
                .orElseThrow();
    }
}
