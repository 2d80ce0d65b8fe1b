package dev.sandglass.e2e.bench;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.bench.fixtures.NodeShell;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.client.dsl.Resource;
import org.junit.jupiter.api.Test;

/** From the patch of {@code spec.state} to the new phase, beside a bare runsc and the same four API writes. */
@Benchmark
class PauseBench {
    private static final int WARM_UP = 10;
    private static final int ROUNDS = WARM_UP + 21;
    private static final int HOLD_MILLIS = 1100;
    private static final int SETTLE_MILLIS = 150;

    @Test
    void pauseAndResume(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        Guests.start(namespace, "measured", "clock: {offset: -30d}");
        String node = Sentry.of(cluster, namespace, "measured").node();
        DirectWrites writes = new DirectWrites(namespace, node);
        Sentry sentry = Sentry.of(cluster, namespace, DirectWrites.POD);
        String runscPause = sentry.runsc("pause");
        String runscResume = sentry.runsc("resume");
        Resource<Sandbox> measured = DirectWrites.loaded(namespace, Sandbox.class, "measured");

        Samples pause = Samples.times("pause");
        Samples resume = Samples.times("resume");
        Samples barePause = Samples.times("runsc pause, 4 writes");
        Samples bareResume = Samples.times("runsc resume, 4 writes");
        try (NodeShell shell = new NodeShell(cluster, node);
                Changes<Sandbox> changes = Changes.of(namespace, Sandbox.class, "measured")) {
            for (int round = 0; round < ROUNDS; round++) {
                pause.time(() -> change(measured, "Paused", Phase.PAUSED, changes));
                Thread.sleep(SETTLE_MILLIS);
                barePause.time(() -> writes.around(() -> shell.run(runscPause)));
                Thread.sleep(HOLD_MILLIS);
                resume.time(() -> change(measured, "Running", Phase.RUNNING, changes));
                Thread.sleep(SETTLE_MILLIS);
                bareResume.time(() -> writes.around(() -> shell.run(runscResume)));
                Thread.sleep(SETTLE_MILLIS);
            }
        }
        results.add(pause.afterWarmUp(WARM_UP), barePause.afterWarmUp(WARM_UP), Goal.ratioAtMost(2));
        results.add(resume.afterWarmUp(WARM_UP), bareResume.afterWarmUp(WARM_UP), Goal.ratioAtMost(2));
    }

    private static void change(Resource<Sandbox> sandbox, String state, Phase phase, Changes<Sandbox> changes)
            throws InterruptedException {
        sandbox.patch(DirectWrites.MERGE, "{\"spec\": {\"state\": \"%s\"}}".formatted(state));
        changes.await(found -> found.readStatus().phase() == phase);
    }
}
