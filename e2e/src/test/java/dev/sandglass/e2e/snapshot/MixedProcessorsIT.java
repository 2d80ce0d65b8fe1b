package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** All real nodes here have one processor, so a Node object without a kubelet plays the one that lacks a feature. */
@Disruptive
@Lengthy
class MixedProcessorsIT {
    private static final String OLD = "old-processor";
    private static final String CHOSEN = "example.com/chosen";

    @Test
    void memoryRestoreLeavesANodeThatLacksAFeatureAndWaitsForOneThatHasAll(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        String real = cluster.nodes().get(0);
        try (TestBucket bucket = cluster.startBucket()) {
            cluster.upgrade(bucket.chartValues());
            cluster.agent().start();
            SandboxHandle source = SandboxHandle.create(namespace, "source", Ticker.SPEC);
            source.await("Running");
            Ticker before = Ticker.next(source);
            SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "memory", "sandbox: source, type: memory");
            List<String> features =
                    new ArrayList<>(List.of(snapshot.status().cpuFeatures().split(",", -1)));
            assertThat(namespace
                            .exec("source", "sh", "-c", "grep -m1 ^flags /proc/cpuinfo | cut -d: -f2")
                            .strip()
                            .split(" ", -1))
                    .filteredOn(flag -> !flag.matches("vmx|svm"))
                    .contains("sse2")
                    .isSubsetOf(features);

            addOldNode(cluster);
            SandboxHandle copy = snapshot.restore(
                    "copy",
                    "onPodLost: Fail, tolerations: [{operator: Exists}], nodeSelector: {%s: 'true'}".formatted(CHOSEN));
            eventually("the pod to land on the node that has not reported yet")
                    .until(() -> copy.get().at("/status/nodeName").asText().equals(OLD));
            features.remove("sse2");
            String report = new SelfTestReport(true, "", "", "", String.join(",", features)).toJson();
            cluster.kubectl("annotate", "node", OLD, Names.SELF_TEST_ANNOTATION + "=" + report)
                    .output();

            assertThat(condition(copy.await("Unschedulable", 2), "Ready", "message"))
                    .contains(OLD + " lacks sse2");
            cluster.kubectl("label", "node", real, CHOSEN + "=true").output();
            assertThat(copy.await("Running").path("nodeName").asText()).isEqualTo(real);
            Ticker.next(copy).assertGoesOnFrom(before);
        } finally {
            cluster.kubectl("delete", "node", OLD, "--ignore-not-found").output();
            cluster.kubectl("label", "node", real, CHOSEN + "-").output();
        }
    }

    private static void addOldNode(TestCluster cluster) {
        cluster.kubectl("create", "--filename=-")
                .input("""
                        apiVersion: v1
                        kind: Node
                        metadata:
                          name: %1$s
                          labels: {kubernetes.io/hostname: %1$s, %2$s: 'true', %3$s: 'true'}
                        status: {capacity: {pods: 10, cpu: 8, memory: 8Gi}}
                        """.formatted(OLD, CHOSEN, Names.NODE_READY_LABEL))
                .output();
    }
}
