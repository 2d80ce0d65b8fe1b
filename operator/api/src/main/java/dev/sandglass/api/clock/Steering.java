package dev.sandglass.api.clock;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The clock options that act on a running sandbox.
 *
 * @param advance the total that is to have been skipped
 * @param step null to skip it at once
 * @param stepTimeout the real time that a guest gets for each step, if it never idles
 * @param reset a new value puts the clock back to its beginning
 */
public record Steering(
        Rate rate,
        Duration advance,
        @Nullable Duration step,
        Duration stepTimeout,
        @Nullable String reset) {
    public static final Steering NONE = new Steering(Rate.REAL_TIME, Duration.ZERO, null, Duration.ofSeconds(1), null);
}
