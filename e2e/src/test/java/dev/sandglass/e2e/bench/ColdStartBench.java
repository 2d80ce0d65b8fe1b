package dev.sandglass.e2e.bench;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.bench.fixtures.StockRuntime;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** From the creation of a Sandbox to Ready, beside a bare pod on the same runsc without the hook. */
@Benchmark
class ColdStartBench {
    private static final int WARM_UP = 3;
    private static final int SAMPLES = 41;
    private static final int ROUNDS = WARM_UP + SAMPLES;
    private static final int RELIST_MILLIS = 1000;

    @Test
    void createToReady(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        Guests.start(namespace, "model", "");
        Sentry model = Sentry.of(cluster, namespace, "model");
        Samples sandboxes = Samples.times("cold start");
        Samples pods = Samples.times("bare pod, no hook");

        try (StockRuntime runtime = new StockRuntime(model)) {
            for (int round = 0; round < ROUNDS; round++) {
                // The kubelet looks at its containers once a second, and the last deletion ended at such a look. Even
                // steps through that second give both medians the same share of the wait, which chance would not.
                long delay = (long) round % SAMPLES * RELIST_MILLIS / SAMPLES;
                Sandbox sandbox = namespace
                        .client()
                        .getKubernetesSerialization()
                        .unmarshal("""
                        metadata: {name: sandbox-%d}
                        spec: {image: "%s", clock: {offset: -30d}, nodeSelector: {kubernetes.io/hostname: %s}}
                        """.formatted(round, Images.PROGRAMS, model.node()), Sandbox.class);
                Thread.sleep(delay);
                time(sandboxes, namespace, Sandbox.class, sandbox, ColdStartBench::isReady);
                Pod pod = runtime.pod("pod-" + round);
                Thread.sleep(delay);
                time(pods, namespace, Pod.class, pod, Readiness::isPodReady);
            }
        }
        results.add(sandboxes.afterWarmUp(WARM_UP), pods.afterWarmUp(WARM_UP), Goal.ratioAtMost(1.15));
    }

    private <T extends HasMetadata> void time(
            Samples times, TestNamespace namespace, Class<T> type, T wanted, Predicate<T> ready) throws Exception {
        String name = wanted.getMetadata().getName();
        var resource = namespace.client().resource(wanted);
        try (Changes<T> changes = Changes.of(namespace, type, name)) {
            times.time(() -> {
                resource.create();
                changes.await(ready);
            });
        }
        namespace
                .kubectl("delete", wanted.getFullResourceName(), name, "--cascade=foreground")
                .output();
    }

    private static boolean isReady(Sandbox sandbox) {
        return sandbox.readStatus()
                .condition("Ready")
                .filter(ready -> ready.getStatus().equals("True"))
                .isPresent();
    }
}
