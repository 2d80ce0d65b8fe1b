package dev.sandglass.client;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.client.internal.ClockOperations;
import dev.sandglass.client.internal.ClockOperations.Steps;
import dev.sandglass.client.internal.ClockValues;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * A sandbox's clock, or a shared one. Each change returns once every guest has it; a stopped sandbox gets it at its next start. A change
 * that is refused leaves the clock as it was. Threads may share it, and advances that they make at once all count.
 */
public final class ClockHandle {
    private final ClockOperations clocks;
    private final Supplier<Resource> sandbox;

    ClockHandle(ClockOperations clocks, Supplier<Resource> sandbox) {
        this.clocks = clocks;
        this.sandbox = sandbox;
    }

    /**
     * The guest's present time, running or paused. It is worked out from the node's report and this machine's time, so
     * it is off by the difference between the two machines, times the rate.
     */
    public Instant now() {
        Resource current = sandbox.get();
        return current.guestTime(Instant.now())
                .orElseThrow(() -> SandboxOperations.wrongPhase(current, "read the clock of"));
    }

    /**
     * Moves the date, forward or back. Sleeps and timeouts keep their length. Later starts begin at this date too.
     *
     * @throws IllegalArgumentException outside the years 1970 to 2116
     */
    public void set(Instant date) {
        Instant start = checked(() -> ClockValues.date("date", date.toString(), null));
        clocks.set(sandbox.get(), new WallClock.Start(start));
    }

    /**
     * Skips time in one jump, which ends the sleeps and fires the timers that fall due. While an advance in steps is
     * under way, this one is taken in those steps too.
     *
     * @throws IllegalArgumentException if it is negative, or beyond 146 years
     */
    public void advance(Duration length) {
        Duration valid = checked(() -> ClockValues.length(text(length)));
        clocks.advance(sandbox.get(), valid, null);
    }

    /**
     * Skips time a step at a time, and lets the guest finish its work after each, so that a job that repeats runs every
     * time. The client's timeout counts from the latest step. A paused sandbox refuses it.
     *
     * @throws IllegalArgumentException as {@link #advance(Duration)}, or if the step is shorter than a millisecond
     */
    public void advance(Duration length, Duration step) {
        Duration valid = checked(() -> ClockValues.length(text(length)));
        Steps steps = checked(() -> ClockValues.steps("clock ", text(step), null));
        clocks.advance(sandbox.get(), valid, steps);
    }

    /** Advances by what is left until that date. It fails with the reason {@code Invalid} if the date has passed. */
    public void advanceTo(Instant date) {
        Objects.requireNonNull(date, "date");
        clocks.advanceTo(sandbox.get(), date, null);
    }

    /**
     * Lets so many seconds pass for the guest in a real one. At 0 the clock stands while programs run.
     *
     * @throws IllegalArgumentException outside 0 to 86400
     */
    public void rate(double rate) {
        Rate valid = checked(() -> Rate.parse("clock rate", Double.toString(rate)));
        clocks.rate(sandbox.get(), valid);
    }

    static <T> T checked(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (InvalidValueException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    static String text(Duration length) {
        return Durations.toSeconds(length).toPlainString();
    }
}
