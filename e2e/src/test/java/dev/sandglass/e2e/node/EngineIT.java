package dev.sandglass.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which gVisors become engines, and what a node says of the others. */
@Disruptive
@Lengthy
class EngineIT {
    private static final String FOLDER = "/var/lib/sandglass-test";
    private static final String RUNSC = FOLDER + "/runsc";
    private static final String STOCK = FOLDER + "/stock";

    /** One test, because putting the agents back between its steps would cost a rollout and a self-test. */
    @Test
    void nodesTakeAnyRunscThatKeepsTheClockAndNoOther(TestCluster cluster, TestNamespace namespace) throws IOException {
        unusableRunscIsRefusedWithItsCauseAndASidecarLayoutWorks(cluster, namespace);
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "old", "sandbox: waits, type: memory");
        imagesRunscKeepsTheClockOnPtrace(cluster, namespace);
        whatTheOldRunscStartedOrSavedStillWorks(cluster, namespace, snapshot);
    }

    private static void unusableRunscIsRefusedWithItsCauseAndASidecarLayoutWorks(
            TestCluster cluster, TestNamespace namespace) throws IOException {
        String node = cluster.nodes().get(0);
        cluster.onNode(node, "sh", "-ec", "rm -rf %s; mkdir -p %1$s; cat >%s; chmod 755 %2$s".formatted(FOLDER, STOCK))
                .input(Stack.OLD.runsc(cluster.clients().tools()))
                .output();
        try {
            cluster.upgrade("agent.runsc=" + RUNSC);
            NodeReports.awaitRefusal(cluster, node, RUNSC, "does not exist");
            Guests.apply(namespace, "waits", "clock: {offset: -400d}, " + Guests.on(node));

            install(cluster, node, "head -c 9000000 " + STOCK + " > next");
            NodeReports.awaitRefusal(cluster, node, RUNSC, "truncated");

            install(cluster, node, "cp \"$(command -v ctr)\" next");
            NodeReports.awaitRefusal(cluster, node, RUNSC, "gVisor", "cannot give a clock");

            install(cluster, node, "cp " + STOCK + " next; printf '\\267' | dd of=next bs=1 seek=18 conv=notrunc");
            NodeReports.awaitRefusal(cluster, node, RUNSC, "built for arm64", "only x86-64");

            // This release boots its own sentry, whatever lies beside it. The self-test must notice.
            install(cluster, node, "mkdir gvisor-bin; cp %s gvisor-bin/gvisor_sentry; cp %1$s next".formatted(STOCK));
            NodeReports.awaitRefusal(
                    cluster, node, "failed the self-test", "without a sentry that asked for its clock");
            assertThat(namespace.get("pod/waits").at("/spec/nodeName").isMissingNode())
                    .as("unscheduled")
                    .isTrue();

            // A runsc that leaves the work to its sidecar, as releases from August 2026 on do.
            install(cluster, node, "printf '#!/bin/sh\\nexec \"${0%%/*}/gvisor-bin/gvisor_sentry\" \"$@\"\\n' > next");
            assertThat(NodeReports.awaitLabel(cluster, node).passed()).isTrue();
            namespace.awaitCondition("sbx/waits", "Ready");
            Guests.assertOffset(namespace, "waits", Duration.ofDays(-400));
            run(cluster, node, "cmp " + STOCK + " gvisor-bin/gvisor_sentry");
        } finally {
            cluster.onNode(node, "rm", "-rf", FOLDER).output();
        }
    }

    private static void imagesRunscKeepsTheClockOnPtrace(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        cluster.upgrade("agent.runsc=image", "agent.platform=ptrace");
        cluster.agent().start();

        Guests.start(
                namespace,
                "ptrace",
                "clock: {offset: +3w}, " + Guests.on(cluster.nodes().get(0)));

        Guests.assertOffset(namespace, "ptrace", Duration.ofDays(21));
        String node = namespace.get("pod/ptrace").at("/spec/nodeName").asText();
        assertThat(cluster.sh(node, "cat /run/sandglass/sandboxes/*/plan")).contains("--platform=ptrace");
    }

    private static void whatTheOldRunscStartedOrSavedStillWorks(
            TestCluster cluster, TestNamespace namespace, SnapshotHandle snapshot) throws IOException {
        String old = snapshot.engineHex();
        Guests.pause(namespace, "waits");
        Guests.resume(namespace, "waits");
        snapshot.restore("restored", "clock: {offset: 1h}").await("Running");

        for (String sandbox : List.of("waits", "restored")) {
            Guests.assertRunsAsReported(namespace, sandbox);
            assertThat(Sentry.of(cluster, namespace, sandbox).plan())
                    .anyMatch(line -> line.contains(old))
                    .contains("flag --platform=systrap");
        }
        assertThat(Sentry.of(cluster, namespace, "ptrace").plan()).noneMatch(line -> line.contains(old));
    }

    private static void install(TestCluster cluster, String node, String makeNext) {
        run(cluster, node, makeNext + "; chmod 755 next; mv next runsc");
    }

    private static void run(TestCluster cluster, String node, String script) {
        cluster.sh(node, "mkdir -p %s; cd %1$s; %s".formatted(FOLDER, script));
    }
}
