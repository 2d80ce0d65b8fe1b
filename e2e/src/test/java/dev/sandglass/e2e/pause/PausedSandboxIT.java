package dev.sandglass.e2e.pause;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.StateRequest;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.Witness;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What goes on in and around a paused sandbox. */
@EndToEnd
@Lengthy
@AlsoOnOldStack
class PausedSandboxIT {
    private static final Duration OFFSET = Duration.ofDays(-30);
    private static final Duration FREEZE = Duration.ofSeconds(15);

    @Test
    void frozenPauseKeepsRemainingTimersAndLeavesATwinUntouched(TestNamespace namespace) throws Exception {
        Guests.apply(namespace, "twin", "clock: {offset: -30d}");
        Guests.start(namespace, "frozen", "clock: {offset: -30d}, resources: {requests: {cpu: 100m}}");
        namespace.awaitCondition("sbx/twin", "Ready");

        List<JsonNode> fired = timersThroughAFreeze(namespace);
        // On a slow machine they can fire before the pause lands, which shows nothing.
        for (int tries = 1; tries < 3 && !allHideTheFreeze(fired); tries++) {
            fired = timersThroughAFreeze(namespace);
        }
        assertThat(fired)
                .extracting(timer -> timer.get("timer").asText())
                .containsExactlyInAnyOrder("sleep", "timerfd", "posix");
        for (JsonNode timer : fired) {
            Witness.Freeze wait = Witness.Freeze.in(timer);
            wait.assertHides(FREEZE);
            // A timer that had counted the pause would fire at the resume, too early on the guest's clocks.
            assertThat(List.of(wait.wall(), wait.monotonic()))
                    .as("%s", timer)
                    .allSatisfy(delay ->
                            assertThat(delay).isBetween(Duration.ofSeconds(10).minus(TOLERANCE), FREEZE));
        }

        Duration lost = Guests.statusSeconds(namespace, "frozen", "frozenSeconds");
        assertThat(lost).isGreaterThan(FREEZE);
        assertThat(Guests.statusSeconds(namespace, "frozen", "effectiveOffsetSeconds"))
                .isCloseTo(OFFSET.minus(lost), TOLERANCE);
        assertThat(Guests.statusSeconds(namespace, "frozen", "offsetSeconds")).isEqualTo(OFFSET);
        Guests.assertOffset(namespace, "frozen", OFFSET.minus(lost));
        Guests.assertOffset(namespace, "twin", OFFSET);
    }

    private static boolean allHideTheFreeze(List<JsonNode> timers) {
        return timers.stream().allMatch(timer -> Witness.Freeze.in(timer).hides(FREEZE));
    }

    private static List<JsonNode> timersThroughAFreeze(TestNamespace namespace) throws Exception {
        try (Witness timers = new Witness(namespace, "frozen", "timers")) {
            Guests.pause(namespace, "frozen");
            Thread.sleep(FREEZE.toMillis());
            Guests.resume(namespace, "frozen");
            return List.of(timers.next(), timers.next(), timers.next());
        }
    }

    @Test
    void pauseDuringAResumeEndsPausedAndExact(TestNamespace namespace, TestCluster cluster) throws IOException {
        Guests.start(namespace, "quick", "clock: {offset: -30d}");
        Guests.pause(namespace, "quick");

        Sentry.of(cluster, namespace, "quick").amid("resume", () -> Guests.ask(namespace, "quick", "Running"), () -> {
            Guests.ask(namespace, "quick", "Paused");
            eventually("the pod to ask for the pause").until(() -> {
                var annotations = new SandboxHandle(namespace, "quick")
                        .pod()
                        .getMetadata()
                        .getAnnotations();
                return StateRequest.fromAnnotations(annotations).state() == RunState.PAUSED;
            });
        });

        Guests.awaitPhase(namespace, "quick", Phase.PAUSED);
        assertThat(Guests.statusSeconds(namespace, "quick", "frozenSeconds"))
                .as("the freeze that the resume ended")
                .isPositive();
        assertThat(namespace.tryExec("quick", "date").output()).contains("the sandbox is paused");
        Guests.resume(namespace, "quick");

        Guests.assertRunsAsReported(namespace, "quick");
    }

    @Test
    void stepsThatWereCutOffAreTakenUp(TestNamespace namespace, TestCluster cluster) throws IOException {
        Guests.start(namespace, "cut", "clock: {offset: -30d}");
        Sentry sentry = Sentry.of(cluster, namespace, "cut");

        sentry.interruptAfter("pause");
        namespace.kubectl("annotate", "pod/cut", "look=once").output();
        eventually("the guest to run").until(() -> !sentry.isPaused());

        Guests.pause(namespace, "cut");
        sentry.interruptAfter("resume");
        namespace.kubectl("annotate", "pod/cut", "look-").output();
        eventually("the guest to be paused").until(sentry::isPaused);

        Guests.resume(namespace, "cut");
        Guests.assertRunsAsReported(namespace, "cut");
    }

    @Test
    void evictedWhileFrozenItStartsAnewAndPausesAgain(TestNamespace namespace) {
        Guests.apply(namespace, "drained", "clock: {offset: -30d}, state: Paused");
        Guests.awaitPhase(namespace, "drained", Phase.PAUSED);

        // All that a drain does to a pod.
        assertThat(namespace.client().pods().withName("drained").evict()).isTrue();

        eventually("a second start")
                .until(() -> namespace.get("sbx/drained").at("/status/starts").asInt() == 2);
        Guests.awaitPhase(namespace, "drained", Phase.PAUSED);
        assertThat(Guests.statusSeconds(namespace, "drained", "frozenSeconds")).isZero();
    }

    @Test
    void deletedWhileFrozenItWakesAndEndsInItsOwnWay(TestNamespace namespace) {
        // Its way out needs a running clock, and nothing else ends it within the test's patience.
        Guests.applySpec(namespace, "doomed", """
                clock: {offset: -30d}, state: Paused,
                podTemplate: {spec: {terminationGracePeriodSeconds: 3600, containers: [{name: main, image: "busybox:stable",
                  command: [sh, -c, "trap 'sleep 1; exit' TERM; touch /ready; while :; do sleep 0.1; done"],
                  readinessProbe: {exec: {command: [test, -e, /ready]}, periodSeconds: 1, timeoutSeconds: 30}}]}}
                """);
        Guests.awaitPhase(namespace, "doomed", Phase.PAUSED);

        namespace.kubectl("delete", "sbx", "doomed").output();

        new SandboxHandle(namespace, "doomed").awaitNoPod();
    }
}
