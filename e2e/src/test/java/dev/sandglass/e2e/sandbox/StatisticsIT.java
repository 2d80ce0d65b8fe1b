package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.util.List;
import org.junit.jupiter.api.Test;

@EndToEnd
@Slow
class StatisticsIT {
    private static final long HELD = 50_000_000;

    @Test
    void eachContainerShowsTheUseOfItsWholePod(TestNamespace namespace, TestCluster cluster) {
        String node = SandboxHandle.create(namespace, "two", """
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [
                  {name: big, image: 'busybox:stable', stdin: true}, {name: small, image: 'busybox:stable', stdin: true}]}}""")
                .await("Running")
                .path("nodeName")
                .asText();
        assertThat(memory(cluster, node, namespace)).allMatch(bytes -> bytes < HELD);

        namespace.execIn("two", "big", "sh", "-c", "head -c " + HELD + " /dev/urandom >/dev/shm/held");

        eventually("the kubelet's statistics")
                .untilAsserted(() -> assertThat(memory(cluster, node, namespace))
                        .hasSize(2)
                        .allMatch(bytes -> bytes > HELD && bytes < 3 * HELD));
    }

    private static List<Long> memory(TestCluster cluster, String node, TestNamespace namespace) {
        return Guests.json(cluster.client().raw("/api/v1/nodes/" + node + "/proxy/stats/summary"))
                .path("pods")
                .valueStream()
                .filter(pod -> pod.at("/podRef/namespace").asText().equals(namespace.name()))
                .flatMap(pod -> pod.path("containers").valueStream())
                .map(container -> container.at("/memory/workingSetBytes").asLong())
                .toList();
    }
}
