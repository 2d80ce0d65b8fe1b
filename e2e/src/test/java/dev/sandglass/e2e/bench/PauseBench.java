package dev.sandglass.e2e.bench;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.bench.fixtures.Changes;
import dev.sandglass.e2e.bench.fixtures.NodeShell;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** From the patch of {@code spec.state} to the new phase, beside a bare runsc and the same four API writes. */
@Benchmark
class PauseBench {
    private static final int WARM_UP = 10;
    private static final int ROUNDS = WARM_UP + 21;
    private static final int HOLD_MILLIS = 1100;
    private static final int SETTLE_MILLIS = 150;
    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

    @Test
    void pauseAndResume(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        Guests.start(namespace, "measured", "clock: {offset: -30d}");
        String node = Sentry.of(cluster, namespace, "measured").node();
        // No controller acts on either, as none would in a baseline.
        Guests.apply(namespace, "bare", "clock: {offset: -30d}, state: Stopped");
        namespace.apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: plain}
                spec:
                  runtimeClassName: %s
                  nodeName: %s
                  terminationGracePeriodSeconds: 0
                  containers: [{name: main, image: "%s", stdin: true}]
                """.formatted(Names.RUNTIME_CLASS, node, Images.PROGRAMS));
        Sentry sentry = Sentry.of(cluster, namespace, "plain");
        String runscPause = sentry.runsc("pause");
        String runscResume = sentry.runsc("resume");
        Resource<Sandbox> measured = loaded(namespace, Sandbox.class, "measured");
        Resource<Sandbox> bare = loaded(namespace, Sandbox.class, "bare");
        Resource<Pod> plain = loaded(namespace, Pod.class, "plain");

        Samples pause = Samples.times("pause");
        Samples resume = Samples.times("resume");
        Samples barePause = Samples.times("runsc pause, 4 writes");
        Samples bareResume = Samples.times("runsc resume, 4 writes");
        try (NodeShell shell = new NodeShell(cluster, node);
                Changes<Sandbox> changes = Changes.of(namespace, Sandbox.class, "measured")) {
            for (int round = 0; round < ROUNDS; round++) {
                pause.time(() -> change(measured, "Paused", Phase.PAUSED, changes));
                Thread.sleep(SETTLE_MILLIS);
                barePause.time(() -> imitate(bare, plain, shell, runscPause));
                Thread.sleep(HOLD_MILLIS);
                resume.time(() -> change(measured, "Running", Phase.RUNNING, changes));
                Thread.sleep(SETTLE_MILLIS);
                bareResume.time(() -> imitate(bare, plain, shell, runscResume));
                Thread.sleep(SETTLE_MILLIS);
            }
        }
        results.add(pause.afterWarmUp(WARM_UP), barePause.afterWarmUp(WARM_UP), Goal.ratioAtMost(2));
        results.add(resume.afterWarmUp(WARM_UP), bareResume.afterWarmUp(WARM_UP), Goal.ratioAtMost(2));
    }

    /** A patch through a bare name would read the resource first. */
    private static <T extends HasMetadata> Resource<T> loaded(TestNamespace namespace, Class<T> type, String name) {
        return namespace
                .client()
                .resource(namespace.client().resources(type).withName(name).require());
    }

    private static void change(Resource<Sandbox> sandbox, String state, Phase phase, Changes<Sandbox> changes)
            throws InterruptedException {
        sandbox.patch(MERGE, "{\"spec\": {\"state\": \"%s\"}}".formatted(state));
        changes.await(found -> found.readStatus().phase() == phase);
    }

    /** The user's patch, the controller's request, runsc, the node's report, and the status. */
    private static void imitate(Resource<Sandbox> sandbox, Resource<Pod> pod, NodeShell shell, String runsc)
            throws IOException {
        String annotation = "{\"metadata\": {\"annotations\": {\"%s\": \"%d\"}}}";
        long fresh = System.nanoTime();
        sandbox.patch(MERGE, annotation.formatted("state", fresh));
        pod.patch(MERGE, annotation.formatted("request", fresh));
        shell.run(runsc);
        pod.subresource("status").patch(MERGE, annotation.formatted("report", fresh));
        sandbox.subresource("status").patch(MERGE, "{\"status\": {\"clockSummary\": \"%d\"}}".formatted(fresh));
    }
}
