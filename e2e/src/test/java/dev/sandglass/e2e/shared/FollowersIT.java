package dev.sandglass.e2e.shared;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.docs.Example;
import dev.sandglass.e2e.docs.From;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.harness.clock.SharedClock;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How pods join a SandboxClock, move with it, and leave it. */
@EndToEnd
@Lengthy
class FollowersIT {
    private static final Instant START = Instant.parse("2028-01-31T23:00:00Z");
    private static final String STANDING = "start: '" + START + "', rate: 0";

    @Test
    @AlsoOnOldStack
    void sandboxesAndPlainPodsOnAllNodesTakeEachEdit(TestCluster cluster, TestNamespace namespace) throws IOException {
        SharedClock clock = SharedClock.create(namespace, "billing", "start: '" + START + "'");
        namespace.apply(plainPod("plain", "billing"));
        List<String> pods = new ArrayList<>(clock.startFollowers("box", 2, cluster.nodes()));
        namespace.awaitPod("plain");
        pods.add("plain");
        clock.awaitFollowers(3);
        clock.assertFollowedBy(pods);

        for (String edit : List.of(
                "rate: 3600", "rate: 0", "advance: 30d", "advance: 1d", "rate: 1", "start: null, offset: -400d")) {
            assertThat(clock.change(edit).synchronizedFollowers()).isEqualTo(3);
            clock.assertFollowedBy(pods);
        }

        Guests.assertOffset(namespace, "plain", Duration.ofDays(-399));
        eventually("the follower's own status")
                .until(
                        () -> namespace
                                .get("sbx/box0")
                                .at("/status/clockSummary")
                                .asText(),
                        "clock/billing (+1d)"::equals);
        new SteeredClock(namespace, "box0").assertRunsAsReported();
        assertThat(namespace.kubectl("get", "sbxclock").output())
                .containsPattern("billing +True +-400d \\(\\+1d\\) +3 +3");
        assertThat(cluster.controller()
                        .fetch(cluster.controller().pods().get(0), 8080, "/metrics")
                        .output())
                .contains("sandglass_clock_synchronized_followers{clock=\"billing\",namespace=\"%s\"} 3"
                        .formatted(namespace.name()));
        assertThat(namespace.client().pods().list().getItems())
                .allMatch(pod -> pod.getStatus().getContainerStatuses().get(0).getRestartCount() == 0);
    }

    @Test
    @AlsoOnOldStack
    void lateRestartedAndRestoredFollowersHaveTheDateAtTheirFirstInstruction(TestNamespace namespace) {
        SharedClock clock = SharedClock.create(namespace, "billing", STANDING + ", advance: 10d");
        Guests.start(namespace, "late", clock.follow() + ", saveOnStop: memory, command: [witness, dates]");
        assertThat(seen(namespace, "late", 1)).containsExactly(10L);

        Guests.ask(namespace, "late", "Stopped");
        Guests.awaitPhase(namespace, "late", Phase.STOPPED);
        clock.change("advance: 20d");
        Guests.resume(namespace, "late");
        assertThat(seen(namespace, "late", 2)).containsExactly(10L, 20L);

        clock.change("advance: 30d");
        assertThat(seen(namespace, "late", 3)).containsExactly(10L, 20L, 30L);
        namespace.kubectl("delete", "pod", "late").output();
        new SandboxHandle(namespace, "late").await("Running", 3);
        assertThat(seen(namespace, "late", 1)).containsExactly(30L);
    }

    @Test
    void pausedFollowerDoesNotFreezeAndASteadyClockWritesNothing(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        SharedClock clock = SharedClock.create(namespace, "billing", "rate: 60");
        List<String> pods = clock.startFollowers("box", 1, cluster.nodes());
        clock.awaitFollowers(1);
        String version = eventually("the finalizer")
                .until(clock::get, found -> !found.getFinalizers().isEmpty())
                .getMetadata()
                .getResourceVersion();

        Guests.pause(namespace, "box0");
        assertThat(SandboxHandle.condition(namespace.get("sbx/box0").path("status"), "Paused", "reason"))
                .isEqualTo("ClockRunning");
        SnapshotHandle.capture(namespace, "files", "sandbox: box0, clock: {pause: freeze}");
        Guests.resume(namespace, "box0");

        clock.assertFollowedBy(pods);
        assertThat(clock.get().getMetadata().getResourceVersion()).isEqualTo(version);
    }

    @Test
    void leasesAndSandboxesJoinAndLeaveWhileTheyRun(TestNamespace namespace) throws IOException {
        SharedClock clock = SharedClock.create(namespace, "billing", STANDING);
        namespace.apply("""
                ---
                {apiVersion: sandglass.dev/v1alpha1, kind: SandboxPool, metadata: {name: own},
                 spec: {size: 1, %1$s, idle: Frozen, clock: {offset: -1d, rate: 2}}}
                ---
                {apiVersion: sandglass.dev/v1alpha1, kind: SandboxPool, metadata: {name: shared},
                 spec: {size: 1, %1$s, idle: Frozen, %2$s}}
                """.formatted(Guests.PROGRAMS, clock.follow()));
        SandboxHandle box =
                SandboxHandle.create(namespace, "box", Guests.PROGRAMS + ", updatePolicy: InPlace, clock: {rate: 2}");
        SandboxHandle joins = SandboxHandle.create(namespace, "joins", "from: {pool: own}, " + clock.follow());
        SandboxHandle stays = SandboxHandle.create(namespace, "stays", "from: {pool: shared}");
        box.await("Running");
        box.edit(Guests.PROGRAMS + ", updatePolicy: InPlace, " + clock.follow());
        List<String> pods = Stream.of(box, joins, stays)
                .map(one -> one.await("Running").path("podName").asText())
                .toList();
        clock.assertFollowedBy(pods);

        stays.edit("from: {pool: shared}, clock: {rate: 5}");
        assertThat(SandboxHandle.condition(stays.await("InvalidClock"), "Ready", "message"))
                .contains("set the others on the SandboxClock");
        box.edit(Guests.PROGRAMS + ", updatePolicy: InPlace, clock: {offset: 7d}")
                .await("Running");
        clock.change("advance: 1d");

        clock.awaitFollowers(2);
        clock.assertFollowedBy(pods.subList(1, 3));
        Guests.assertOffset(namespace, "box", Duration.ofDays(7));
        assertThat(box.get().at("/status/starts").asInt()).isEqualTo(1);
    }

    @Test
    void followerWaitsForAClockInItsOwnNamespaceWhoseDeletionWaitsForIt(TestCluster cluster, TestNamespace namespace) {
        try (TestNamespace other = cluster.newNamespace("other")) {
            SharedClock foreign = SharedClock.create(other, "billing", "start: '2001-01-01T00:00:00Z'");
            namespace.apply(plainPod("reaching", other.name() + "/billing"));
            SandboxHandle box = SandboxHandle.create(namespace, "box", Guests.PROGRAMS + ", clock: {follow: billing}");
            namespace.awaitEventSaying("reaching", "cannot name a SandboxClock", "same namespace");
            eventually("the cause")
                    .until(() -> SandboxHandle.condition(box.await("WaitingForClock"), "Ready", "message")
                            .startsWith("There is no SandboxClock billing in the namespace " + namespace.name()));

            SharedClock clock = SharedClock.create(namespace, "billing", STANDING);
            box.await("Running");
            assertThat(box.year()).isEqualTo("2028");
            assertThat(foreign.get().readStatus().nodes()).isEmpty();

            eventually("the finalizer").until(() -> !clock.get().getFinalizers().isEmpty());
            namespace.kubectl("delete", "sbxclock/billing", "--wait=false").output();
            clock.change("advance: 1y");
            assertThat(box.year()).isEqualTo("2029");
            namespace.kubectl("delete", "sbx/box").output();
            eventually("the clock to go").until(() -> clock.get() == null);
        }
    }

    @Test
    void labelOnANamespacePutsItsNewPodsOnTheClock(
            TestCluster cluster,
            TestNamespace namespace,
            @From(page = "docs/shared-clocks.md", with = "kind: SandboxClock") Example manifest,
            @From(page = "docs/shared-clocks.md", with = "kubectl label") Example label,
            UserShell user) {
        assumeTrue(cluster.kubectl("get", "mutatingadmissionpolicies").run().succeeded(), "the cluster has the API");
        namespace.apply(manifest.text());
        user.bash(label.replace("NAMESPACE", namespace.name()).text()).output();
        String pod =
                "{apiVersion: v1, kind: Pod, metadata: {name: plain}, spec: {containers: [{name: main, %s, stdin: true}]}}"
                        .formatted(Guests.PROGRAMS);
        // The API server's view of a namespace's labels may lag.
        eventually("the policy to apply")
                .until(() -> namespace
                        .kubectl("create", "--dry-run=server", "--output=yaml", "--filename=-")
                        .input("---\n" + pod)
                        .output()
                        .contains(Names.RUNTIME_CLASS));

        namespace.apply("---\n" + pod);
        Guests.start(namespace, "own", "");

        assertThat(namespace.awaitPod("plain").getSpec().getNodeSelector()).containsKey(Names.NODE_READY_LABEL);
        assertThat(namespace.exec("plain", "date", "-u", "+%Y")).isEqualTo("2028");
        assertThat(namespace.awaitPod("own").getMetadata().getAnnotations())
                .doesNotContainKey(Names.CLOCK_FOLLOW_ANNOTATION);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SandboxClock | strat: '2028-01-31T23:00:00Z' | has an unknown key
            SandboxClock | start: '2028-01-31 23:00' | has no time zone
            SandboxClock | start: '2028-02-30T00:00:00Z' | is an impossible date
            SandboxClock | offset: 1d, start: '2028-01-31T23:00:00Z' | are both set
            SandboxClock | advance: 2 months | which are ambiguous
            SandboxClock | rate: 100000 | less than or equal to 86400
            Sandbox | image: busybox, clock: {follow: billing, rate: 2} | set the others on the SandboxClock
            Sandbox | image: busybox, clock: {follow: other/billing} | cannot name a SandboxClock
            """, quoteCharacter = '"')
    void badSpecIsRefusedAtOnce(String kind, String spec, String cause, TestNamespace namespace) {
        assertThat(namespace
                        .tryApply(
                                "---\n{apiVersion: sandglass.dev/v1alpha1, kind: %s, metadata: {name: bad}, spec: {%s}}"
                                        .formatted(kind, spec))
                        .stderr())
                .contains(cause);
    }

    /** In days since the clock's start, once there are that many. */
    private static List<Long> seen(TestNamespace namespace, String pod, int count) {
        return eventually(pod + " to have seen " + count + " dates")
                .until(
                        () -> namespace
                                .exec(pod, "sh", "-c", "touch /dates; cat /dates")
                                .lines()
                                .map(Guests::date)
                                .toList(),
                        dates -> dates.size() >= count)
                .stream()
                .peek(date -> assertThat(date.toString()).endsWith("T23:00:00Z"))
                .map(date -> Duration.between(START, date).toDays())
                .toList();
    }

    private static String plainPod(String name, String clock) {
        return """
                apiVersion: v1
                kind: Pod
                metadata: {name: %s, annotations: {sandglass.dev/clock: "%s"}}
                spec:
                  runtimeClassName: gvisor-sandglass
                  terminationGracePeriodSeconds: 0
                  containers: [{name: main, %s, stdin: true}]
                """.formatted(name, clock, Guests.PROGRAMS);
    }
}
