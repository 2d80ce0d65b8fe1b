package dev.sandglass.e2e.node;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.node.Names;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.docs.Example;
import dev.sandglass.e2e.docs.From;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import io.fabric8.kubernetes.api.model.Taint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One node takes no sandboxes, because its data folder is mounted as {@code /var} is on Container-Optimized OS. */
@Disruptive
class RefusingNodeIT {
    private static final String DATA = "/var/lib/sandglass";
    private static final String POOL = "example.com/sandboxes";

    private final TestCluster cluster;
    private final String node;

    RefusingNodeIT(TestCluster cluster) {
        this.cluster = cluster;
        this.node = cluster.nodes().get(0);
    }

    @BeforeEach
    void refuse() {
        assumeTrue(cluster.isLocal() && cluster.nodes().size() > 1, "it changes the mounts of one node of two");
        cluster.sh(node, "mount --bind %1$s %1$s; mount -o remount,bind,noexec %1$s".formatted(DATA));
        NodeReports.awaitRefusal(cluster, node, DATA + " is mounted noexec", "agent.dataDir");
    }

    @AfterEach
    void mend() {
        if (cluster.isLocal()) {
            cluster.sh(
                    node,
                    "! mountpoint -q %1$s || { mount -o remount,bind,exec %1$s; umount -l %1$s; }".formatted(DATA));
        }
    }

    @Test
    void upgradeReachesTheOtherNodesAndDoctorNamesThisOne(UserShell user) throws IOException {
        cluster.upgrade("agent.logLevel=debug");
        cluster.agent().start();

        assertThat(cluster.agent().pods())
                .hasSameSizeAs(cluster.nodes())
                .allSatisfy(
                        pod -> assertThat(pod.getSpec().getContainers().get(0).getArgs())
                                .contains("-Dsandglass.log.level=debug"));
        Result examined = user.sandglass("doctor");
        assertThat(examined.stdout())
                .containsPattern("fault +node/" + node + " .*mounted noexec")
                .containsPattern("ok +node/" + cluster.nodes().get(1));
        assertThat(examined.exitCode()).isEqualTo(1);

        // The new agent's own mount has kept the flag.
        mend();
        cluster.agent().restart();
    }

    @Test
    void sandboxWaitsAsAPendingPodUntilANodeOfItsPoolHasLostItsTaint(
            @From(page = "docs/autoscaling.md", with = "runtimeClass") Example values,
            @From(page = "docs/autoscaling.md", with = "startupTaints") Example template,
            TestNamespace namespace)
            throws IOException {
        assertThat(values.text()).contains("nodeSelector", POOL + ": gvisor");
        assertThat(template.text()).contains(POOL + ": gvisor", Names.STARTUP_TAINT, "NoSchedule");
        cluster.upgrade("runtimeClass.nodeSelector." + POOL.replace(".", "\\.") + "=gvisor");
        cluster.agent().start();
        assertThat(taints()).as("a node outside the pool").isEmpty();
        Guests.apply(namespace, "early", "clock: {offset: -400d}");
        eventually("a pod that an autoscaler would see").ignoreExceptions().untilAsserted(() -> {
            var pod = namespace.get("pod/early");
            assertThat(pod.at("/status/conditions/0/reason").asText()).isEqualTo("Unschedulable");
            assertThat(pod.at("/spec/nodeSelector").fieldNames()).toIterable().containsExactly(POOL);
        });

        try {
            // As an autoscaler's node arrives.
            cluster.kubectl("taint", "node", node, Names.STARTUP_TAINT + ":NoSchedule")
                    .output();
            cluster.kubectl("label", "node", node, POOL + "=gvisor").output();
            eventually("the scheduler to meet the taint")
                    .untilAsserted(() -> assertThat(namespace
                                    .get("pod/early")
                                    .at("/status/conditions/0/message")
                                    .asText())
                            .contains("untolerated taint"));
            cluster.kubectl("cordon", node).output();
            cluster.kubectl("taint", "node", node, Names.STARTUP_TAINT + ":NoSchedule-")
                    .output();
            eventually("the agent to put its taint back").until(() -> taints().contains(Names.STARTUP_TAINT));
            cluster.kubectl("uncordon", node).output();

            mend();
            cluster.agent().restart();

            namespace.awaitCondition("sbx/early", "Ready");
            Guests.assertOffset(namespace, "early", Duration.ofDays(-400));
            assertThat(taints()).isEmpty();
        } finally {
            cluster.kubectl("uncordon", node).output();
            cluster.kubectl("label", "node", node, POOL + "-").output();
        }
    }

    private List<String> taints() {
        return cluster.client().nodes().withName(node).get().getSpec().getTaints().stream()
                .map(Taint::getKey)
                .toList();
    }
}
