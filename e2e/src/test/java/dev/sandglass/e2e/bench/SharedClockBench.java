package dev.sandglass.e2e.bench;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.bench.fixtures.SimulatedFollowers;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SharedClock;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an edit and a step of a SandboxClock cost. */
@Benchmark
class SharedClockBench {
    private static final int WARM_UP = 40;
    private static final int ROUNDS = WARM_UP + 21;
    private static final int STEPS = 300;
    private static final int STEPPED_WARM_UP = 4;
    private static final int SIMULATED_NODES = 10;

    @Test
    void editReachesManyFollowers(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        SharedClock one = SharedClock.create(namespace, "one", "");
        SharedClock fifty = SharedClock.create(namespace, "fifty", "");
        one.startFollowers("alone", 1, cluster.nodes());
        fifty.startFollowers("many", 50, cluster.nodes());
        Samples toOne = Samples.times("1 follower");
        Samples toFifty = Samples.times("edit of a shared clock, 50 followers");

        for (int round = 1; round <= ROUNDS; round++) {
            for (SharedClock clock : List.of(one, fifty)) {
                (clock.equals(one) ? toOne : toFifty).add(change(clock, "\"advance\": \"%dd\"".formatted(round)));
                // The followers' own statuses are written afterwards, and must not slow the next edit.
                String shown = "clock/%s (+%dd)".formatted(clock.name(), round);
                eventually("the followers' statuses")
                        .pollInterval(Duration.ofMillis(300))
                        .until(() -> namespace.client().resources(Sandbox.class).list().getItems().stream()
                                .map(sandbox -> sandbox.readStatus().clockSummary())
                                .allMatch(summary ->
                                        summary.equals(shown) || !summary.startsWith("clock/" + clock.name())));
            }
        }
        results.add(toFifty.afterWarmUp(WARM_UP), toOne.afterWarmUp(WARM_UP), Goal.ratioAtMost(3));
        namespace.kubectl("delete", "sbx", "--all", "--cascade=foreground").output();
    }

    @Test
    void stepAcrossTwoNodes(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        SharedClock clock = SharedClock.create(namespace, "stepped", "step: 1m");
        clock.startFollowers("idle", 2, cluster.nodes());
        DirectWrites direct = new DirectWrites(namespace, cluster.nodes().get(0));
        Samples step = Samples.times("step of a shared clock, two nodes");
        Samples write = Samples.times("1 write");

        for (int round = 1; round <= STEPPED_WARM_UP + 5; round++) {
            step.add(change(clock, "\"advance\": \"%dm\"".formatted(round * STEPS))
                    .dividedBy(STEPS));
            long start = System.nanoTime();
            for (int i = 0; i < STEPS / 4; i++) {
                direct.around(() -> {});
            }
            write.add(Duration.ofNanos(System.nanoTime() - start).dividedBy(STEPS));
        }
        results.add(step.afterWarmUp(STEPPED_WARM_UP), write.afterWarmUp(STEPPED_WARM_UP), Goal.ratioAtMost(3));
    }

    @Test
    void writesOfStepsDoNotGrowWithFollowers(TestCluster cluster, TestNamespace namespace, Results results)
            throws Exception {
        Samples few = Samples.of("10 followers", writesPerStep(cluster, namespace, 10), "writes");
        results.add(
                Samples.of(
                        "each further step, 1,000 simulated followers",
                        writesPerStep(cluster, namespace, 1000),
                        "writes"),
                few,
                Goal.ratioAtMost(1.2));
    }

    /** The difference between an advance of 100 steps and one of 20, so what an advance costs once drops out. */
    private static double writesPerStep(TestCluster cluster, TestNamespace namespace, int followers) throws Exception {
        SharedClock clock = SharedClock.create(namespace, "of-" + followers, "step: 1m");
        try (SimulatedFollowers simulated = new SimulatedFollowers(cluster, clock, SIMULATED_NODES, followers)) {
            clock.awaitFollowers(followers);
            long brief = simulated.writesOf(() -> clock.change("advance: 20m"));
            return (simulated.writesOf(() -> clock.change("advance: 120m")) - brief) / 80.0;
        }
    }

    private static Duration change(SharedClock clock, String field) throws InterruptedException {
        Resource<SandboxClock> resource = DirectWrites.loaded(clock.namespace(), SandboxClock.class, clock.name());
        try (Changes<SandboxClock> changes = Changes.of(clock.namespace(), SandboxClock.class, clock.name())) {
            long start = System.nanoTime();
            long generation = resource.patch(DirectWrites.MERGE, "{\"spec\": {%s}}".formatted(field))
                    .generation();
            changes.await(found -> found.readStatus().observedGeneration() == generation
                    && SharedClock.ready(found.readStatus()).getStatus().equals("True"));
            return Duration.ofNanos(System.nanoTime() - start);
        }
    }
}
