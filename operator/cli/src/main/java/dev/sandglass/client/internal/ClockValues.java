package dev.sandglass.client.internal;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.client.internal.ClockOperations.Steps;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of {@link ClockOperations}, by the rules for a manifest. Throws {@link InvalidValueException}. */
public final class ClockValues {
    private static final ClockParser PARSER = new ClockParser("clock ");

    private ClockValues() {}

    public static WallClock offset(String text) {
        return PARSER.parse(new ClockSpec(text, null, null), Instant.now()).wall();
    }

    /** A refusal calls the value {@code field}. With a time zone, it may be a local time. */
    public static Instant date(String field, String text, @Nullable String timeZone) {
        return PARSER.date(field, text, timeZone);
    }

    public static Duration length(String text) {
        return steering(PARSER, text, null, null).advance();
    }

    public static Steps steps(String fieldPrefix, String length, @Nullable String timeout) {
        Steering steering = steering(new ClockParser(fieldPrefix), null, length, timeout);
        return new Steps(Objects.requireNonNull(steering.step()), timeout == null ? null : steering.stepTimeout());
    }

    private static Steering steering(
            ClockParser parser, @Nullable String advance, @Nullable String step, @Nullable String stepTimeout) {
        ClockSpec clock = new ClockSpec(null, null, null, null, advance, step, stepTimeout, null, null, null, null);
        return parser.parse(clock, Instant.now()).effectiveSteering();
    }
}
