package dev.sandglass.e2e.harness;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that rely on a stopped or killed component prove nothing unless it really is. */
@Disruptive
class ComponentIT {
    @Test
    void stoppedComponentsHaveNoPodsUntilTheyAreRestored(TestCluster cluster) throws IOException {
        cluster.agent().stop();
        cluster.controller().stop();
        assertThat(cluster.kubectl("get", "pods", "--namespace=sandglass-system", "--output=name")
                        .output())
                .isEmpty();

        cluster.restore();

        assertThat(cluster.agent().pods()).hasSameSizeAs(cluster.nodes()).allMatch(Readiness::isPodReady);
        assertThat(cluster.controller().pods()).isNotEmpty().allMatch(Readiness::isPodReady);
    }

    @Test
    void aKilledComponentDiesOfSigkill(TestCluster cluster) {
        cluster.agent().kill();

        eventually("the kubelet's report").untilAsserted(() -> {
            List<Pod> pods = cluster.agent().pods();
            assertThat(pods)
                    .extracting(pod -> pod.getStatus()
                            .getContainerStatuses()
                            .get(0)
                            .getLastState()
                            .getTerminated())
                    .isNotEmpty()
                    .allMatch(end -> end != null && end.getExitCode() == 137);
        });
    }
}
