package dev.sandglass.client;

import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.client.internal.ClockValues;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What SandboxClock to create. It is immutable: each method returns another request. */
public final class SharedClockRequest {
    final WallClock beginning;
    final @Nullable Rate rate;

    private SharedClockRequest(WallClock beginning, @Nullable Rate rate) {
        this.beginning = beginning;
        this.rate = rate;
    }

    /**
     * A clock that begins at this date.
     *
     * @throws IllegalArgumentException outside the years 1970 to 2116
     */
    public static SharedClockRequest start(Instant date) {
        return new SharedClockRequest(
                new WallClock.Start(ClockHandle.checked(() -> ClockValues.date("date", date.toString(), null))), null);
    }

    /**
     * A clock that begins at this distance from the real date.
     *
     * @throws IllegalArgumentException beyond 146 years, or before 1970
     */
    public static SharedClockRequest offset(Duration fromNow) {
        return new SharedClockRequest(ClockHandle.checked(() -> ClockValues.offset(ClockHandle.text(fromNow))), null);
    }

    /**
     * Sets how many seconds pass on the clock in a real one.
     *
     * @throws IllegalArgumentException outside 0 to 86400
     */
    public SharedClockRequest rate(double secondsPerSecond) {
        return new SharedClockRequest(
                beginning, ClockHandle.checked(() -> Rate.parse("clock rate", Double.toString(secondsPerSecond))));
    }
}
