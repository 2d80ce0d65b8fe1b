package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.node.Names;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Sandboxes and pools wait for a node that is yet to come, or is not prepared yet. */
@Disruptive
class ChangingNodesIT {
    private static final String GROUP = "example.com/group";

    private final TestCluster cluster;
    private final TestNamespace namespace;
    private final String node;

    ChangingNodesIT(TestCluster cluster, TestNamespace namespace) {
        this.cluster = cluster;
        this.namespace = namespace;
        this.node = cluster.nodes().get(0);
    }

    @Test
    void podsWaitForTheNodeThatTheRuntimeClassSelects() {
        SnapshotHandle snapshot;
        selectNodesBy(GROUP);
        try {
            SandboxHandle sandbox = SandboxHandle.create(namespace, "early", BUSYBOX);
            PoolHandle pool = PoolHandle.create(namespace, "early", BUSYBOX + ", size: 1");
            assertThat(condition(sandbox.await("Unschedulable"), "Ready", "message"))
                    .contains("waits for one with the labels {" + GROUP + "=true}");
            assertThat(sandbox.pod().getSpec().getNodeSelector()).containsOnlyKeys(GROUP);

            assertBothStartTheirFirstPods(
                    sandbox,
                    pool,
                    "Unschedulable",
                    () -> cluster.kubectl("label", "node", node, GROUP + "=true")
                            .output());
            snapshot = SnapshotHandle.capture(namespace, "early", "sandbox: early");
        } finally {
            selectNodesBy(Names.NODE_READY_LABEL);
            cluster.kubectl("label", "node", node, GROUP + "-").output();
        }
        snapshot.restore("later", "").await("Running");
    }

    @Test
    void podsWaitForAHandlerThatContainerdHasLost() {
        assumeTrue(cluster.isLocal(), "it rewrites containerd's standard configuration");
        cluster.agent().stop();
        cluster.sh(node, """
                sed -i '/^# BEGIN sandglass/,/^# END sandglass/d' /etc/containerd/config.toml
                systemctl restart containerd
                """);
        String spec = BUSYBOX + ", " + Guests.on(node);
        SandboxHandle sandbox = SandboxHandle.create(namespace, "booted", spec + ", onPodLost: Fail");
        PoolHandle pool = PoolHandle.create(namespace, "booted", spec + ", size: 1");
        assertThat(condition(sandbox.await("RuntimeError"), "Ready", "message"))
                .contains("no runtime for \"sandglass\" is configured");

        assertBothStartTheirFirstPods(sandbox, pool, "RuntimeError", cluster.agent()::start);
    }

    @Test
    void controllerWatchesTheNodesOnceForAllItsNamespaces() {
        assumeTrue(cluster.isLocal(), "it reads the metrics of the only API server");
        cluster.upgrade("watchNamespaces={%s,default}".formatted(namespace.name()));
        cluster.controller().start();
        // Each reconciler of a namespace has started its watches before any reconciles.
        SandboxHandle.create(namespace, "seen", BUSYBOX + ", nodeSelector: {runs: nowhere}")
                .await("Unschedulable");
        eventually("one controller").until(() -> cluster.controller().pods().size() == 1);
        long pools = watchesOf("sandboxpools", "namespace");
        long withController = watchesOf("nodes", "cluster");

        cluster.controller().stop();

        assertThat(pools).isPositive();
        eventually("the controller's watches to end, of which one is of nodes")
                .untilAsserted(
                        () -> assertThat(List.of(watchesOf("sandboxpools", "namespace"), watchesOf("nodes", "cluster")))
                                .containsExactly(0L, withController - 1));
    }

    private void assertBothStartTheirFirstPods(SandboxHandle sandbox, PoolHandle pool, String trouble, Runnable mend) {
        pool.await(
                trouble,
                status -> status.condition("Ready").orElseThrow().getReason().equals(trouble));
        List<String> pods = pods(sandbox.name());

        mend.run();

        assertThat(sandbox.await("Running").path("starts").asInt()).isEqualTo(1);
        assertThat(pool.awaitCounts(1, 0, 0).backoff()).isNull();
        assertThat(pods(sandbox.name())).hasSize(2).isEqualTo(pods);
    }

    private List<String> pods(String prefix) {
        return namespace.names("pods").stream()
                .filter(name -> name.contains(prefix))
                .toList();
    }

    private void selectNodesBy(String label) {
        cluster.kubectl("patch", "runtimeclass", Names.RUNTIME_CLASS, "--type=json", "--field-manager=helm", "--patch")
                .with("[{op: replace, path: /scheduling/nodeSelector, value: {%s: 'true'}}]".formatted(label))
                .output();
    }

    private long watchesOf(String resource, String scope) {
        return cluster.kubectl("get", "--raw=/metrics")
                .output()
                .lines()
                .filter(line -> Stream.of(
                                "apiserver_longrunning_requests{",
                                ",resource=\"" + resource + "\"",
                                "scope=\"" + scope + "\"",
                                "verb=\"WATCH\"")
                        .allMatch(line::contains))
                .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
