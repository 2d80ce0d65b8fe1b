package dev.sandglass.e2e.bench;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** From the patch of {@code spec.clock} to Ready, beside the same four API writes, and the cost of a step. */
@Benchmark
class ClockChangeBench {
    private static final int WARM_UP = 30;
    private static final int ROUNDS = WARM_UP + 21;
    private static final int SETTLE_MILLIS = 50;
    private static final int STEPPED_ROUNDS = 1 + 5;
    private static final int STEPS = 500;

    /** The field of a kind of change, with a place for the number of the round. */
    private record Kind(String name, String field) {}

    private static final List<Kind> KINDS = List.of(
            new Kind("set", "\"offset\": \"%dd\""),
            new Kind("advance", "\"advance\": \"%dd\""),
            new Kind("change of rate", "\"rate\": %d"));

    @Test
    void changeReachesReady(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        Guests.start(namespace, "measured", "clock: {offset: -30d}, updatePolicy: InPlace");
        DirectWrites writes = new DirectWrites(
                namespace, Sentry.of(cluster, namespace, "measured").node());
        Resource<Sandbox> sandbox = DirectWrites.loaded(namespace, Sandbox.class, "measured");

        try (Changes<Sandbox> changes = Changes.of(namespace, Sandbox.class, "measured")) {
            for (Kind kind : KINDS) {
                Samples measured = Samples.times(kind.name());
                Samples baseline = Samples.times("4 writes");
                for (int round = 0; round < ROUNDS; round++) {
                    String field = kind.field().formatted(round + 2);
                    measured.time(() -> change(sandbox, field, changes));
                    Thread.sleep(SETTLE_MILLIS);
                    baseline.time(() -> writes.around(() -> {}));
                    Thread.sleep(SETTLE_MILLIS);
                }
                results.add(measured.afterWarmUp(WARM_UP), baseline.afterWarmUp(WARM_UP), Goal.ratioAtMost(2));
            }
        }
    }

    @Test
    void stepOfAnIdleGuest(TestNamespace namespace, Results results) throws Exception {
        Guests.start(namespace, "idle", "clock: {step: 1m}");
        Resource<Sandbox> sandbox = DirectWrites.loaded(namespace, Sandbox.class, "idle");

        Samples step = Samples.times("step of an idle guest");
        try (Changes<Sandbox> changes = Changes.of(namespace, Sandbox.class, "idle")) {
            for (int round = 1; round <= STEPPED_ROUNDS; round++) {
                long start = System.nanoTime();
                change(sandbox, "\"advance\": \"%dm\"".formatted(round * STEPS), changes);
                step.add(Duration.ofNanos(System.nanoTime() - start).dividedBy(STEPS));
            }
        }
        results.add(step.afterWarmUp(1), null, Goal.atMost(5));
    }

    private static void change(Resource<Sandbox> sandbox, String field, Changes<Sandbox> changes)
            throws InterruptedException {
        long generation = sandbox.patch(DirectWrites.MERGE, "{\"spec\": {\"clock\": {%s}}}".formatted(field))
                .getMetadata()
                .getGeneration();
        changes.await(found -> found.readStatus().observedGeneration() == generation
                && found.readStatus()
                        .condition("Ready")
                        .orElseThrow()
                        .getStatus()
                        .equals("True"));
    }
}
