package dev.sandglass.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.Ticker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** What a Sandbox's {@code ticker} saw, at some moment between two of this machine's. */
record Reading(SandboxHandle sandbox, Ticker ticker, Instant asked, Instant answered) {
    private static final Duration TOLERANCE = Duration.ofMillis(250);

    /** Waits until the Sandbox runs, and proves that the process has the clock of its status. */
    static Reading of(SandboxHandle sandbox) {
        var pod = new SandboxHandle(
                sandbox.namespace(), sandbox.await("Running").path("podName").asText());
        Duration offset = Guests.statusSeconds(sandbox.namespace(), sandbox.name(), "effectiveOffsetSeconds");
        Instant asked = Instant.now();
        return new Reading(sandbox, Ticker.nextAt(pod, "main", offset), asked, Instant.now());
    }

    void assertSameProcessAs(Reading earlier) {
        assertThat(ticker.identity())
                .as("the random number that the process in %s drew at its start", sandbox.name())
                .isEqualTo(earlier.ticker.identity());
        assertThat(ticker.rounds()).isGreaterThan(earlier.ticker.rounds());
        assertThat(ticker.woke()).as("the end of a day's sleep").isFalse();
    }

    /** Reads again, and proves that the same process has kept pace with real time. */
    void assertRanOn() {
        Reading later = of(sandbox);
        later.assertPassedSince(this, Duration.between(answered, later.asked), Duration.between(asked, later.answered));
    }

    /** Resumes the Sandbox, and proves that the same process has seen none of the time since it was frozen. */
    void assertResumesWithoutTheTimeSince(Instant frozen) {
        Duration pause = Duration.between(frozen, Instant.now());
        Guests.resume(sandbox.namespace(), sandbox.name());
        Reading later = of(sandbox);
        later.assertPassedSince(
                this, Duration.ZERO, Duration.between(asked, later.answered).minus(pause));
    }

    private void assertPassedSince(Reading earlier, Duration least, Duration most) {
        assertSameProcessAs(earlier);
        assertThat(List.of(
                        Duration.between(earlier.ticker.wall(), ticker.wall()),
                        ticker.age().minus(earlier.ticker.age())))
                .as("the time that has passed in %s, on the wall clock and the monotonic one", sandbox.name())
                .allSatisfy(passed -> assertThat(passed).isBetween(least.minus(TOLERANCE), most.plus(TOLERANCE)));
        assertThat(ticker.arrived())
                .as("whether a wait for a date 100 days ahead has ended")
                .isFalse();
    }
}
