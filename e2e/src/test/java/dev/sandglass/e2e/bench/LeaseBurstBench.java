package dev.sandglass.e2e.bench;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.bench.fixtures.DirectLeases;
import dev.sandglass.e2e.bench.fixtures.Simulation;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** A thousand leases at once on a full pool. No scheduler takes the members: this class plays their kubelet and agent. */
@Benchmark
class LeaseBurstBench {
    private static final int LEASES = 1000;
    private static final int WARM_UP = 1;
    private static final int ROUNDS = WARM_UP + 3;
    private static final String POOL = "size: %1$d, warm: %1$d, %2$s".formatted(LEASES, Simulation.TEMPLATE);

    @Test
    void burst(TestNamespace namespace, Results results) throws Exception {
        KubernetesClient client = namespace.client();
        PoolHandle pool = PoolHandle.create(namespace, "pool", POOL);
        Samples leased = new Samples("burst of 1,000 leases, simulated kubelets", "/s", new ArrayList<>());
        Samples direct = new Samples("3 writes each", "/s", new ArrayList<>());
        try (DirectLeases baseline = new DirectLeases(namespace)) {
            List<Pod> plain = new CopyOnWriteArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                String prefix = "lease-" + round + "-";
                client.resources(Sandbox.class).delete();
                List<Pod> members = fill(pool);
                if (plain.isEmpty()) {
                    Simulation.repeat(
                            LEASES,
                            i -> plain.add(
                                    Simulation.start(client, baseline.createLike(members.get(i), "plain-" + i))));
                }

                leased.values()
                        .add(rate(
                                namespace,
                                Sandbox.class,
                                i -> client.resource(DirectLeases.lease(new Sandbox(), prefix + i, "pool"))
                                        .create()));
                pool.awaitCounts(0, LEASES, 0);
                SandboxStatus status = client.resources(Sandbox.class)
                        .withName(prefix + 0)
                        .require()
                        .readStatus();
                direct.values()
                        .add(rate(
                                namespace,
                                DirectLeases.Copy.class,
                                i -> baseline.lease(prefix + i, plain.get(i), status)));
            }
            // Before the namespace, whose deletion would take the leases first, and the pool would try to refill.
            client.resources(SandboxPool.class).delete();
        }
        results.add(leased.afterWarmUp(WARM_UP), direct.afterWarmUp(WARM_UP), Goal.ratioAtLeast(0.7));
    }

    private static List<Pod> fill(PoolHandle pool) throws Exception {
        KubernetesClient client = pool.namespace().client();
        pool.await("full of new members", status -> status.starting() == LEASES);
        List<Pod> members = client.pods().withLabel(Names.POOL_LABEL).list().getItems();
        Simulation.repeat(LEASES, i -> Simulation.start(client, members.get(i)));
        pool.awaitCounts(LEASES, 0, 0);
        return members;
    }

    /** Leases a second, from the first request until a watch has shown every one ready. */
    private static <T extends CustomResource<?, SandboxStatus>> double rate(
            TestNamespace namespace, Class<T> kind, IntConsumer lease) throws Exception {
        try (Changes<T> changes = DirectLeases.changes(namespace, kind)) {
            Set<String> ready = new HashSet<>();
            long start = System.nanoTime();
            Simulation.repeat(LEASES, lease);
            while (ready.size() < LEASES) {
                ready.add(changes.await(found -> found.getStatus().readyAt() != null)
                        .getMetadata()
                        .getName());
            }
            return LEASES * 1e9 / (System.nanoTime() - start);
        }
    }
}
