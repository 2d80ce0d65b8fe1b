package dev.sandglass.e2e.clock;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import dev.sandglass.e2e.harness.clock.Uptime;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import dev.sandglass.e2e.snapshot.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Steering beside other edits, at the end of time, under load, under a connection and across a restore. */
@EndToEnd
@AlsoOnOldStack
@Slow
@Lengthy
class SteeringLimitsIT {
    private static final Instant PAST = Instant.parse("2001-02-03T04:05:06Z");

    private static SteeredClock start(TestNamespace namespace, String fields) {
        Guests.start(namespace, "box", fields);
        return new SteeredClock(namespace, "box");
    }

    private static String upToDate(SandboxStatus status) {
        return status.condition("UpToDate").orElseThrow().getStatus();
    }

    @Test
    void inPlaceSetsTheClockAndLetsOtherEditsWait(TestNamespace namespace) throws IOException {
        SteeredClock clock = start(namespace, "clock: {offset: 1d}");

        SandboxStatus waiting = clock.change("offset: 2d, advance: 1h");
        assertThat(upToDate(waiting)).isEqualTo("False");
        assertThat(waiting.waitingEdit()).startsWith("clock ");
        Guests.assertOffset(namespace, "box", Duration.ofHours(25));

        clock.patchSpec("updatePolicy: InPlace, env: [{name: EDITED, value: 'yes'}]");
        SandboxStatus set = clock.awaitReady();
        assertThat(upToDate(set)).isEqualTo("False");
        assertThat(set.waitingEdit()).isEqualTo("pod");
        Guests.assertOffset(namespace, "box", Duration.ofHours(49));
        assertThat(namespace.exec("box", "env")).doesNotContain("EDITED");

        clock.patchSpec("env: null");
        SandboxStatus last = clock.awaitReady();
        assertThat(upToDate(last)).isEqualTo("True");
        assertThat(last.starts()).isEqualTo(1);
    }

    @Test
    void sandboxWithoutAClockTakesARateAndIsNotRecreated(TestNamespace namespace) throws IOException {
        SteeredClock clock = start(namespace, "updatePolicy: Recreate");
        namespace.exec("box", "touch", "/work");

        SandboxStatus status = clock.change("rate: 0.5");

        assertThat(status.clock().rate()).isEqualByComparingTo("0.5");
        assertThat(status.clock().effectiveOffsetSeconds()).isNull();
        assertThat(upToDate(status)).isEqualTo("True");
        assertThat(namespace.kubectl("get", "sbx").output()).contains("node (0.5x)");
        clock.assertRunsAsReported();

        clock.patchSpec("clock: null");
        assertThat(clock.awaitReady().starts()).isEqualTo(1);
        assertThat(clock.line().rate()).isEqualTo(Rate.REAL_TIME);
        clock.assertRunsAsReported();
        assertThat(namespace.exec("box", "ls", "/work")).isEqualTo("/work");
    }

    @Test
    void clockThatRunsInto2262StandsThereUntilItIsSetBack(TestNamespace namespace) throws IOException {
        Instant start = Instant.parse("2116-12-31T00:00:00Z");
        Duration advance = Duration.between(start, Timeline.END).minusHours(2);
        SteeredClock clock =
                start(namespace, "clock: {start: '%s', advance: %d}".formatted(start, advance.toSeconds()));
        SandboxHandle sandbox = new SandboxHandle(namespace, "box");

        clock.change("rate: 3600");
        eventually("the clock's end")
                .until(() -> condition(sandbox.get().get("status"), "ClockApplied", "reason"), "Ended"::equals);

        JsonNode first = Guests.probe(namespace, "box", "look");
        assertThat(List.of(first.get("vdso"), first.get("syscall")))
                .map(Guests::date)
                .containsOnly(Timeline.END);
        assertThat(Guests.probe(namespace, "box", "look")).isEqualTo(first);

        // Only the node can tell that this one is too far.
        clock.ask("advance: " + advance.plusHours(1).toSeconds());
        assertThat(condition(sandbox.await("InvalidClock"), "Stalled", "message"))
                .contains("outside 1970 to 2261");
        assertThat(Guests.probe(namespace, "box", "look")).isEqualTo(first);

        Instant asked = Instant.now();
        assertThat(clock.change("rate: 1, advance: null, reset: again").clock().ended())
                .isNull();
        clock.assertWasSetTo(start, asked);
    }

    /** Each step adds seconds to the clock by which systrap judges a process to be stuck. */
    @Test
    void aThousandStepsDoNotKillABusyProcess(TestNamespace namespace) throws IOException {
        SteeredClock clock = start(namespace, "clock: {offset: 0}, command: [sh, -c, 'while :; do :; done']");

        SandboxStatus status = clock.change("advance: 1000m, step: 1m, stepTimeout: 5ms");

        assertThat(status.starts()).isEqualTo(1);
        Guests.assertOffset(namespace, "box", Duration.ofMinutes(1000));
        assertThat(namespace.exec("box", "cat", "/proc/1/stat")).startsWith("1 (sh) R");
    }

    @Test
    void connectionFromAnotherPodLivesThroughEveryChange(TestNamespace namespace) throws IOException {
        Guests.apply(namespace, "peer", "");
        Guests.applySpec(namespace, "box", """
                updatePolicy: InPlace,
                podTemplate: {spec: {containers: [{name: main, %s, command: [nc, -ll, -p, "7000", -e, cat],
                  startupProbe: {tcpSocket: {port: 7000}, periodSeconds: 1, failureThreshold: 600}}]}}
                """.formatted(Guests.PROGRAMS));
        SteeredClock clock = new SteeredClock(namespace, "box");
        clock.awaitReady();
        namespace.awaitCondition("sbx/peer", "Ready");
        String address = namespace.awaitPod("box").getStatus().getPodIP();

        try (Dialogue echo = new Dialogue(namespace, "peer", "nc", address, "7000")) {
            assertThat(echo.ask("connected")).isEqualTo("connected");
            for (String change : List.of(
                    "offset: -20y",
                    "offset: 20y",
                    "advance: 30d",
                    "advance: 31d, step: 1h",
                    "advance: 1d",
                    "rate: 60",
                    "rate: 0.5",
                    "rate: 1")) {
                clock.change(change);
                // Many segments, so that acknowledgements and windows have work to do.
                String line = change.repeat(2000);
                assertThat(echo.ask(line).equals(line))
                        .as("the echo after %s", change)
                        .isTrue();
            }
        }
    }

    @Test
    void memoryOfASandboxThatWasSetRestoresAndCanBeSteered(TestNamespace namespace) throws IOException {
        SteeredClock source = start(namespace, "updatePolicy: InPlace, command: [ticker]");
        Ticker before = Ticker.next(new SandboxHandle(namespace, "box"));
        Uptime uptime = Uptime.of(namespace, "box");
        source.change("start: '" + PAST + "'");
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "set", "sandbox: box, type: memory");

        Instant asked = Instant.now();
        SandboxHandle anew = snapshot.restore("anew", "clock: {offset: -30d}");
        SandboxHandle continued = snapshot.restore("continued", "clock: {onRestore: Continue}");
        anew.await("Running");
        continued.await("Running");

        Guests.assertOffset(namespace, "anew", Duration.ofDays(-30));
        new SteeredClock(namespace, "continued")
                .assertWasSetTo(Instant.parse(snapshot.status().guestTime()), asked);
        Uptime.of(namespace, "continued").assertGoesOnFrom(uptime);
        for (SandboxHandle copy : List.of(anew, continued)) {
            Ticker restored = Ticker.next(copy);
            assertThat(restored.identity()).isEqualTo(before.identity());
            assertThat(restored.woke())
                    .as("the end of a day's sleep in %s", copy.name())
                    .isFalse();

            new SteeredClock(namespace, copy.name()).change("advance: 1d");
            eventually("the day's sleep to end in " + copy.name())
                    .until(() -> Ticker.next(copy).woke());
        }
    }
}
