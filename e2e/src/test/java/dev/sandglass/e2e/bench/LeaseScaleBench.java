package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.bench.fixtures.Footprint;
import dev.sandglass.e2e.bench.fixtures.SimulatedPool;
import dev.sandglass.e2e.bench.fixtures.Simulation;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A burst of leases of a thousand and of ten thousand, on a full pool and on a small one, with simulated kubelets. */
@Benchmark
@Isolated("so that it comes last, since it leaves the API server and the controller large")
class LeaseScaleBench {
    @Test
    void tenTimesAsMany(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        cluster.controller().restart();
        List<Samples> fills = new ArrayList<>();
        List<Samples> leases = new ArrayList<>();
        List<Samples> peaks = new ArrayList<>();
        // The first is the warm-up.
        for (int size : List.of(300, 1000, 10_000)) {
            long start = System.nanoTime();
            SimulatedPool pool = SimulatedPool.create(namespace, size);
            pool.fill();
            fills.add(
                    Samples.of("each of %,d members".formatted(size), (System.nanoTime() - start) / 1e6 / size, "ms"));
            leases.add(Samples.of("each of %,d leases".formatted(size), 1e3 / pool.leaseAll("of" + size + "-"), "ms"));
            Pod controller = cluster.controller().pods().get(0);
            assertThat(controller.getStatus().getContainerStatuses().get(0).getRestartCount())
                    .as("the controller's restarts")
                    .isZero();
            peaks.add(Samples.of(
                    "controller's peak, %,d leases".formatted(size),
                    Footprint.of(cluster, controller.getSpec().getNodeName(), cluster.controller())
                            .peakMiB(),
                    "MiB"));
            namespace.kubectl("delete", "sbxpool", "pool").output();
            Simulation.clear(namespace);
        }
        results.add(fills.get(2), fills.get(1), Goal.ratioAtMost(1.3));
        results.add(leases.get(2), leases.get(1), Goal.ratioAtMost(1.3));
        results.add(peaks.get(2), peaks.get(1), Goal.atMost(512));
    }

    @Test
    void tenTimesAsLongAQueue(TestNamespace namespace, Results results) throws Exception {
        SimulatedPool pool = SimulatedPool.create(namespace, 10);
        List<Samples> leases = new ArrayList<>();
        for (int count : List.of(300, 1000, 10_000)) {
            Duration time = pool.queue("of" + count + "-", count);
            leases.add(Samples.of("each of %,d queued leases".formatted(count), time.toNanos() / 1e6 / count, "ms"));
            Simulation.clear(namespace);
        }
        results.add(leases.get(2), leases.get(1), Goal.ratioAtMost(1.3));
    }
}
