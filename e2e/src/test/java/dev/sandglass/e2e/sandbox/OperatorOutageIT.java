package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static dev.sandglass.e2e.sandbox.SandboxHandle.manifest;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.e2e.gitops.UserChart;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Disruptive
class OperatorOutageIT {
    @Test
    void sandboxAppliedWithoutAControllerIsNotHealthyAndUnreadableOnesHarmNoOther(
            TestCluster cluster, TestNamespace namespace, @TempDir Path folder) throws IOException {
        cluster.controller().stop();
        String hugePort =
                "podTemplate: {spec: {containers: [{name: a, image: b, ports: [{containerPort: 9876543210}]}]}}";
        SandboxHandle unreadable = SandboxHandle.create(namespace, "unreadable", hugePort);
        var chart = new UserChart(cluster, namespace, folder);
        chart.add("early", manifest("early", BUSYBOX));
        if (cluster.clients().hasHelm4()) {
            chart.assertWaitFails("early", "InProgress");
        } else {
            chart.install().output();
        }

        SandboxHandle early = new SandboxHandle(namespace, "early");
        // The rule by which Flux, and Helm from version 4 on, know that a resource is still in progress.
        assertThat(early.get().at("/status/observedGeneration").asInt()).isEqualTo(-1);

        cluster.controller().start();
        early.await("Running");
        assertThat(condition(unreadable.await("InvalidSpec"), "Stalled", "message"))
                .contains("ports[0].containerPort", "9876543210");
        namespace.kubectl("delete", "sbx/unreadable").output();

        Pod controller = cluster.controller().pods().get(0);
        assertThat(cluster.controller().fetch(controller, 8080, "/metrics").output())
                .containsPattern("sandglass_sandboxes\\{phase=\"running\"} [1-9]")
                .contains("sandglass_transitions_total{kind=\"Sandbox\",reason=\"InvalidSpec\"}");
    }

    @Test
    void standbyTakesOverFromTheLeader(TestCluster cluster, TestNamespace namespace) {
        cluster.upgrade("controller.replicas=2");
        cluster.controller().start();
        String leader = leader(cluster);

        cluster.kubectl("delete", "pod", leader, "--namespace", Release.NAMESPACE)
                .output();

        SandboxHandle.create(namespace, "after", BUSYBOX + ", clock: {offset: -100y}")
                .await("InvalidClock");
        assertThat(leader(cluster)).isNotEqualTo(leader).startsWith("sandglass-controller-");
    }

    @Test
    void crdsFitClientSideApply(TestCluster cluster) {
        String applied = cluster.kubectl("apply", "--dry-run=server", "--output=yaml", "--filename")
                .with(cluster.project().resolve("crds"))
                .output();

        assertThat(applied).contains("kubectl.kubernetes.io/last-applied-configuration");
    }

    private static String leader(TestCluster cluster) {
        return eventually("a leader")
                .until(
                        () -> cluster.kubectl("get", "lease/sandglass-controller", "--namespace", Release.NAMESPACE)
                                .with("--output=jsonpath={.spec.holderIdentity}")
                                .output(),
                        holder -> !holder.isEmpty());
    }
}
