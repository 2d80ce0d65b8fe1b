package dev.sandglass.e2e.bench;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.e2e.bench.fixtures.Footprint;
import dev.sandglass.e2e.bench.fixtures.Simulation;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A thousand Sandboxes and ten thousand, on the real API server with simulated kubelets. */
@Benchmark
@Isolated("so that it comes last, since it leaves the API server and the controller large")
class ScaleBench {
    private static final Duration IDLE = Duration.ofSeconds(30);
    private static final Pattern WRITES = Pattern.compile(
            "apiserver_request_total\\{.*resource=\"(sandboxes|pods|events)\".*verb=\"(POST|PUT|PATCH|APPLY|DELETE)\".*} (\\S+)");

    @Test
    void scale(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        cluster.controller().restart();
        fill(namespace, "warm-up", 500);
        Simulation.clear(namespace);
        Samples thousand = fill(namespace, "1,000", 1000);
        Simulation.clear(namespace);
        results.add(
                fill(namespace, "each of 10,000 Sandboxes, simulated kubelets", 10_000),
                thousand,
                Goal.ratioAtMost(1.3));

        Thread.sleep(5000);
        double before = writes(cluster);
        Thread.sleep(IDLE.toMillis());
        results.add(
                Samples.of("10,000 idle Sandboxes, in 30 s", writes(cluster) - before, "writes"), null, Goal.atMost(0));
        Pod controller = cluster.controller().pods().get(0);
        assertThat(controller.getStatus().getContainerStatuses().get(0).getRestartCount())
                .as("the controller's restarts")
                .isZero();
        results.add(
                Samples.of(
                        "controller's peak, 10,000 Sandboxes",
                        Footprint.of(cluster, controller.getSpec().getNodeName(), cluster.controller())
                                .peakMiB(),
                        "MiB"),
                null,
                Goal.atMost(512));
        Simulation.clear(namespace);
    }

    /** The time until all are ready, for each. */
    private static Samples fill(TestNamespace namespace, String what, int count) throws Exception {
        KubernetesClient client = namespace.client();
        ExecutorService kubelets = Executors.newFixedThreadPool(Simulation.CLIENTS);
        Set<String> ready = ConcurrentHashMap.newKeySet();
        SharedIndexInformer<Pod> pods =
                client.pods().inform(on(pod -> kubelets.execute(() -> Simulation.start(client, pod)), pod -> {}));
        SharedIndexInformer<Sandbox> sandboxes = client.resources(Sandbox.class).inform(on(sandbox -> {}, sandbox -> {
            if (sandbox.readStatus().readyAt() != null) {
                ready.add(sandbox.getMetadata().getName());
            }
        }));
        try (pods;
                sandboxes) {
            long start = System.nanoTime();
            Simulation.repeat(
                    count,
                    i -> client.resource(SandboxHandle.manifest("of" + count + "-" + i, Simulation.TEMPLATE))
                            .create());
            eventually("all to be ready").atMost(Duration.ofMinutes(20)).until(() -> ready.size() == count);
            return Samples.of(what, (System.nanoTime() - start) / 1e6 / count, "ms");
        } finally {
            kubelets.shutdownNow();
        }
    }

    private static <T> ResourceEventHandler<T> on(Consumer<T> added, Consumer<T> seen) {
        return new ResourceEventHandler<>() {
            @Override
            public void onAdd(T resource) {
                added.accept(resource);
                seen.accept(resource);
            }

            @Override
            public void onUpdate(T old, T resource) {
                seen.accept(resource);
            }

            @Override
            public void onDelete(T resource, boolean unknown) {}
        };
    }

    private static double writes(TestCluster cluster) {
        double writes = WRITES.matcher(
                        cluster.kubectl("get", "--raw", "/metrics").output())
                .results()
                // The count is the whole cluster's. The real kubelets repeat their own Events by patches, and the
                // controller never does.
                .filter(line ->
                        !(line.group(1).equals("events") && line.group(2).equals("PATCH")))
                .mapToDouble(line -> Double.parseDouble(line.group(3)))
                .sum();
        assertThat(writes).as("the writes that the API server has counted").isGreaterThan(10_000);
        return writes;
    }
}
