package dev.sandglass.e2e.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.time.Duration;
import java.time.Instant;

/**
 * What the program {@code ticker} last saw.
 *
 * @param identity a random number that the process drew at its start
 * @param arrived whether its wait for the date 100 days after its start has ended
 * @param rang whether its timer for that date has expired
 * @param suspended how far {@code CLOCK_BOOTTIME} is ahead of the monotonic clock, at least
 * @param ticks of its periodic timer, counted between {@code ageBefore} and {@code age} on the monotonic clock
 * @param woke whether its sleep of a day has ended
 */
public record Ticker(
        long identity,
        boolean arrived,
        boolean rang,
        Duration suspended,
        long rounds,
        long ticks,
        boolean woke,
        Duration ageBefore,
        Duration age,
        Instant wall) {
    static final Duration ROUND = Duration.ofMillis(200);
    static final String SPEC = Guests.PROGRAMS + ", command: [ticker]";
    private static final Duration TOLERANCE = Duration.ofMillis(100);

    /** Waits for a round that begins after this call. */
    static Ticker next(TestNamespace namespace, String pod, String container) {
        JsonNode seen = Guests.json(
                namespace.execIn(
                        pod,
                        container,
                        "sh",
                        "-c",
                        "for round in 1 2; do rm -f /tmp/ticker; until test -e /tmp/ticker; do sleep 0.1; done; done; cat /tmp/ticker"));
        return new Ticker(
                seen.get("identity").asLong(),
                seen.get("arrived").asBoolean(),
                seen.get("rang").asBoolean(),
                Guests.length(seen.get("suspended")),
                seen.get("rounds").asLong(),
                seen.get("ticks").asLong(),
                seen.get("woke").asBoolean(),
                Guests.length(seen.get("ageBefore")),
                Guests.length(seen.get("age")),
                Guests.date(seen.get("wall")));
    }

    public static Ticker next(SandboxHandle sandbox) {
        return next(sandbox.namespace(), sandbox.name(), "main");
    }

    /** Proves that the process itself, and not only a new one, reads the node's time plus this offset. */
    public static Ticker nextAt(SandboxHandle sandbox, String container, Duration offset) {
        return nextOn(sandbox, container, new Timeline(Instant.EPOCH, Instant.EPOCH.plus(offset), Rate.REAL_TIME));
    }

    /** The same for a clock at any rate but 0. */
    public static Ticker nextOn(SandboxHandle sandbox, String container, Timeline line) {
        Instant earliest = line.dateAt(Instant.now().minus(TOLERANCE));
        Ticker ticker = next(sandbox.namespace(), sandbox.name(), container);
        assertThat(ticker.wall()).isBetween(earliest, line.dateAt(Instant.now().plus(TOLERANCE)));
        return ticker;
    }

    /** Proves that this is the same process later on, and that no timer has been stretched or cut. */
    public void assertGoesOnFrom(Ticker earlier) {
        assertThat(identity).as("the random number that it drew at its start").isEqualTo(earlier.identity());
        assertThat(rounds).isGreaterThan(earlier.rounds());
        assertThat(rounds).as("rounds of the sleeping loop").isLessThanOrEqualTo(age.dividedBy(ROUND) + 1);
        assertThat(woke).as("the end of a day's sleep").isFalse();
        assertThat(suspended).as("the time that counts as a suspend").isLessThan(TOLERANCE);
        assertThat(ticks)
                .as("ticks of the periodic timer")
                .isBetween(ageBefore.dividedBy(ROUND) - 10, age.dividedBy(ROUND) + 10);
    }
}
