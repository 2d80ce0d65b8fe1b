package dev.sandglass.e2e.bench;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.e2e.bench.fixtures.Footprint;
import dev.sandglass.e2e.bench.fixtures.Peer;
import dev.sandglass.e2e.bench.fixtures.ReadyKind;
import dev.sandglass.e2e.bench.fixtures.Throughput;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Sandglass and kubernetes-sigs/agent-sandbox in turns: one cluster, one RuntimeClass, the same pods and the same client. */
@Benchmark
class PeerBench {
    private static final int WARM_UP = 2;
    private static final int STARTS = 15;
    private static final int RELIST_MILLIS = 1000;
    private static final int RESERVE = 20;
    private static final int FILLS = 3;
    private static final int SETTLE_MILLIS = 120;
    private static final int REFILL_SECONDS = 20;

    /** One of the two. */
    private record Side(
            String what,
            ReadyKind sandboxes,
            ReadyKind leases,
            UnaryOperator<String> sandbox,
            BinaryOperator<String> lease,
            BiFunction<String, Integer, String> pool) {}

    private final AtomicInteger names = new AtomicInteger();

    @Test
    void sideBySide(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        try (Peer peer = new Peer(cluster);
                ReadyKind own = new ReadyKind(namespace, "sandglass.dev/v1alpha1", "Sandbox");
                ReadyKind sandboxes = new ReadyKind(namespace, "agents.x-k8s.io/v1beta1", "Sandbox");
                ReadyKind claims = new ReadyKind(namespace, "extensions.agents.x-k8s.io/v1beta1", "SandboxClaim")) {
            List<Side> sides = List.of(
                    new Side(
                            "Sandglass",
                            own,
                            own,
                            name -> SandboxHandle.manifest(name, SandboxHandle.BUSYBOX),
                            (name, pool) -> SandboxHandle.manifest(name, "from: {pool: %s}".formatted(pool)),
                            (name, warm) -> PoolHandle.manifest(
                                    name, "size: 100, warm: %d, %s".formatted(warm, SandboxHandle.BUSYBOX))),
                    new Side("agent-sandbox", sandboxes, claims, Peer::sandbox, Peer::lease, Peer::pool));

            compare(
                    results,
                    sides,
                    "cold start",
                    "ms",
                    WARM_UP + STARTS,
                    WARM_UP,
                    Goal.ratioAtMost(1),
                    (side, round, times) -> coldStart(namespace, side, round, times));
            compare(
                    results,
                    sides,
                    "warm lease",
                    "ms",
                    FILLS,
                    RESERVE,
                    Goal.ratioAtMost(0.8),
                    (side, round, times) -> warmLeases(namespace, side, times));
            compare(
                    results,
                    sides,
                    "leases through a refill, 1 client",
                    "/s",
                    2,
                    0,
                    Goal.ratioAtLeast(1.5),
                    (side, round, rates) -> refill(namespace, side, 1, rates));
            compare(
                    results,
                    sides,
                    "leases through a refill, 8 clients",
                    "/s",
                    2,
                    0,
                    Goal.ratioAtLeast(1.5),
                    (side, round, rates) -> refill(namespace, side, 8, rates));

            String node = cluster.controller().pods().get(0).getSpec().getNodeName();
            results.add(
                    Samples.of(
                            "controller's memory after that",
                            Footprint.of(cluster, node, cluster.controller()).residentMiB(),
                            "MiB"),
                    Samples.of("agent-sandbox", peer.residentMiB(), "MiB"),
                    null);
        }
    }

    private interface Round {
        void run(Side side, int round, Samples samples) throws Exception;
    }

    private static void compare(
            Results results, List<Side> sides, String what, String unit, int rounds, int warmUp, Goal goal, Round work)
            throws Exception {
        Samples own = Samples.in(what + ", beside the peer", unit);
        Samples other = Samples.in(sides.get(1).what(), unit);
        for (int round = 0; round < rounds; round++) {
            work.run(sides.get(0), round, own);
            work.run(sides.get(1), round, other);
        }
        results.add(own.afterWarmUp(warmUp), other.afterWarmUp(warmUp), goal);
    }

    private void coldStart(TestNamespace namespace, Side side, int round, Samples times) throws InterruptedException {
        String name = newName();
        // Even steps through the kubelet's second, as in ColdStartBench.
        Thread.sleep((long) round % STARTS * RELIST_MILLIS / STARTS);
        times.add(side.sandboxes().create(side.sandbox().apply(name)));
        side.sandboxes().delete(name);
        awaitPods(namespace, 0);
    }

    /** Each lease finds a pool that has refilled and is at rest. */
    private void warmLeases(TestNamespace namespace, Side side, Samples times) throws InterruptedException {
        String pool = fill(namespace, side, RESERVE);
        for (int i = 0; i < RESERVE; i++) {
            String name = newName();
            times.add(side.leases().create(side.lease().apply(name, pool)));
            awaitPods(namespace, RESERVE + i + 1);
            Thread.sleep(SETTLE_MILLIS);
        }
        clear(namespace);
    }

    /** Each client gives its lease back at once, and takes the next. The reserve has one member for each. */
    private void refill(TestNamespace namespace, Side side, int clients, Samples rates) throws Exception {
        String pool = fill(namespace, side, clients);
        rates.add(Throughput.of(clients, Duration.ofSeconds(REFILL_SECONDS), () -> {
            String name = newName();
            side.leases().create(side.lease().apply(name, pool));
            side.leases().delete(name);
        }));
        clear(namespace);
    }

    private String fill(TestNamespace namespace, Side side, int warm) throws InterruptedException {
        String pool = newName();
        namespace.apply(side.pool().apply(pool, warm));
        awaitPods(namespace, warm);
        Thread.sleep(RELIST_MILLIS);
        return pool;
    }

    private static void clear(TestNamespace namespace) throws InterruptedException {
        namespace
                .kubectl("delete", "sbxpool,sbx,sandboxwarmpools,sandboxclaims", "--all", "--wait=false")
                .output();
        awaitPods(namespace, 0);
        // The node is still ending them.
        Thread.sleep(5L * RELIST_MILLIS);
    }

    private static void awaitPods(TestNamespace namespace, int count) {
        eventually(count + " ready pods")
                .until(
                        () -> namespace.client().pods().list().getItems(),
                        pods -> pods.size() == count && pods.stream().allMatch(Readiness::isPodReady));
    }

    private String newName() {
        return "n" + names.incrementAndGet();
    }
}
