package dev.sandglass.e2e.bench;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.bench.fixtures.DirectLeases;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** From the creation of a lease until a watch shows it ready, one at a time, on real members. */
@Benchmark
class WarmLeaseBench {
    private static final int SIZE = 40;
    private static final int FILLS = 4;
    private static final int SETTLE_MILLIS = 120;

    @Test
    void warmLease(TestNamespace namespace, Results results) throws Exception {
        KubernetesClient client = namespace.client();
        PoolHandle pool = PoolHandle.create(
                namespace,
                "pool",
                "size: %1$d, warm: %1$d, clock: {offset: -30d}, %2$s".formatted(SIZE, SandboxHandle.BUSYBOX));
        pool.awaitCounts(SIZE, 0, 0);

        Samples leased = Samples.times("warm lease");
        Samples direct = Samples.times("3 writes");
        try (DirectLeases baseline = new DirectLeases(namespace);
                Changes<Sandbox> leases = DirectLeases.changes(namespace, Sandbox.class)) {
            baseline.createLike(client.pods().list().getItems().get(0), "plain");
            Pod plain = namespace.awaitPod("plain");
            for (int round = 0; round < SIZE * FILLS; round++) {
                if (round % SIZE == 0) {
                    client.resources(Sandbox.class).delete();
                    pool.awaitCounts(SIZE, 0, 0);
                }
                String name = "lease-" + round;
                long start = System.nanoTime();
                client.resource(DirectLeases.lease(new Sandbox(), name, "pool")).create();
                Sandbox ready =
                        leases.await(lease -> lease.getMetadata().getName().equals(name)
                                && lease.readStatus().readyAt() != null);
                leased.add(Duration.ofNanos(System.nanoTime() - start));
                Thread.sleep(SETTLE_MILLIS);
                direct.time(() -> baseline.lease(name, plain, ready.readStatus()));
                Thread.sleep(SETTLE_MILLIS);
            }
        }
        Samples measured = leased.afterWarmUp(SIZE);
        Samples reference = direct.afterWarmUp(SIZE);
        results.add(measured, reference, Goal.ratioAtMost(2));
        results.add(measured.percentile(99), reference.percentile(99), Goal.ratioAtMost(5));
    }
}
