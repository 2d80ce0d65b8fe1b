package dev.sandglass.e2e.bench;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.e2e.bench.fixtures.DirectLeases;
import dev.sandglass.e2e.bench.fixtures.SimulatedPool;
import dev.sandglass.e2e.bench.fixtures.Simulation;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A thousand leases at once on a full pool. */
@Benchmark
class LeaseBurstBench {
    private static final int LEASES = 1000;
    private static final int WARM_UP = 1;
    private static final int ROUNDS = WARM_UP + 3;

    @Test
    void burst(TestNamespace namespace, Results results) throws Exception {
        KubernetesClient client = namespace.client();
        SimulatedPool pool = SimulatedPool.create(namespace, LEASES);
        Samples leased = new Samples("burst of 1,000 leases, simulated kubelets", "/s", new ArrayList<>());
        Samples direct = new Samples("3 writes each", "/s", new ArrayList<>());
        try (DirectLeases baseline = new DirectLeases(namespace)) {
            List<Pod> plain = new CopyOnWriteArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                String prefix = "lease-" + round + "-";
                client.resources(Sandbox.class).delete();
                List<Pod> members = pool.fill();
                if (plain.isEmpty()) {
                    Simulation.repeat(
                            LEASES,
                            i -> plain.add(
                                    Simulation.start(client, baseline.createLike(members.get(i), "plain-" + i))));
                }

                leased.add(pool.leaseAll(prefix));
                SandboxStatus status = client.resources(Sandbox.class)
                        .withName(prefix + 0)
                        .require()
                        .readStatus();
                direct.add(pool.rate(DirectLeases.Copy.class, i -> baseline.lease(prefix + i, plain.get(i), status)));
            }
            // Before the namespace, whose deletion would take the leases first, and the pool would try to refill.
            client.resources(SandboxPool.class).delete();
        }
        results.add(leased.afterWarmUp(WARM_UP), direct.afterWarmUp(WARM_UP), Goal.ratioAtLeast(0.7));
    }
}
