package dev.sandglass.e2e.bench;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.bench.fixtures.DirectExec;
import dev.sandglass.e2e.bench.fixtures.StockRuntime;
import dev.sandglass.e2e.bench.fixtures.Throughput;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.pool.PoolHandle;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The whole way from asking for a sandbox to a command's end, beside bare pods of the same runsc. */
@Benchmark
class TasksBench {
    private static final int WARM_UP = 3;
    private static final int SAMPLES = 21;
    private static final int RELIST_MILLIS = 1000;
    private static final int CLIENTS = 8;
    private static final Duration SUSTAINED = Duration.ofMinutes(2);

    private final AtomicInteger names = new AtomicInteger();

    @Test
    void firstOutputAndTasksASecond(TestCluster cluster, TestNamespace namespace, UserShell user, Results results)
            throws Exception {
        Guests.start(namespace, "model", "");
        Sentry model = Sentry.of(cluster, namespace, "model");
        try (StockRuntime runtime = new StockRuntime(model);
                Sandglass client =
                        Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            Samples cold = Samples.times("cold start to first output");
            Samples bare = Samples.times("bare pod, then exec");
            for (int round = 0; round < WARM_UP + SAMPLES; round++) {
                // Even steps through the kubelet's second, as in ColdStartBench.
                long delay = (long) round % SAMPLES * RELIST_MILLIS / SAMPLES;
                settle(namespace, delay);
                cold.add(run(() -> client.open(SandboxRequest.fromImage(Images.PROGRAMS))));
                settle(namespace, delay);
                bare.add(runBare(namespace, runtime));
            }
            results.add(cold.afterWarmUp(WARM_UP), bare.afterWarmUp(WARM_UP), Goal.ratioAtMost(0.8));

            double pods = Throughput.of(CLIENTS, SUSTAINED, () -> runBare(namespace, runtime));
            settle(namespace, 10L * RELIST_MILLIS);
            PoolHandle.create(
                            namespace,
                            "pool",
                            "size: %d, warm: %d, %s, %s"
                                    .formatted(4 * CLIENTS, CLIENTS, Guests.PROGRAMS, Guests.on(model.node())))
                    .awaitCounts(CLIENTS, 0, 0);
            double tasks = Throughput.of(CLIENTS, SUSTAINED, () -> run(() -> client.lease("pool")));
            results.add(
                    Samples.of("tasks through a refilling pool", tasks, "/s"),
                    Samples.of("bare pods", pods, "/s"),
                    Goal.ratioAtLeast(0.95));
        }
    }

    private static Duration run(Supplier<SandboxHandle> start) {
        long began = System.nanoTime();
        try (SandboxHandle sandbox = start.get()) {
            assertThat(sandbox.exec("true").exitCode()).isZero();
            return Duration.ofNanos(System.nanoTime() - began);
        }
    }

    private Duration runBare(TestNamespace namespace, StockRuntime runtime) throws Exception {
        String name = "bare-" + names.incrementAndGet();
        try (Changes<Pod> changes = Changes.of(namespace, Pod.class, name)) {
            long began = System.nanoTime();
            namespace.client().resource(runtime.pod(name)).create();
            Pod pod = changes.await(Readiness::isPodReady);
            DirectExec.runTrue(namespace, name);
            Duration time = Duration.ofNanos(System.nanoTime() - began);
            namespace.client().resource(pod).withGracePeriod(0).delete();
            return time;
        }
    }

    /** Waits for the node to end the last pod, which the API server has long forgotten. */
    private static void settle(TestNamespace namespace, long moreMillis) throws InterruptedException {
        eventually("the last pod to go")
                .until(() -> namespace.client().pods().list().getItems().size() == 1);
        Thread.sleep(2L * RELIST_MILLIS + moreMillis);
    }
}
