package dev.sandglass.api.clock;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Clock options that have been checked, with the pause mode resolved. A sandbox without options has no such value.
 */
public record ClockOptions(WallClock wall, PauseMode pause) {
    public static final ClockOptions DEFAULTS = new ClockOptions(new WallClock.Node(), PauseMode.FREEZE);

    /** A follower cannot freeze alone. */
    public static ClockOptions following(String clock) {
        return new ClockOptions(new WallClock.Shared(clock), PauseMode.CONTINUE);
    }

    /** Where a clock with those options, or with none, begins. */
    public static WallClock wallOf(@Nullable ClockOptions options) {
        return Objects.requireNonNullElse(options, DEFAULTS).wall();
    }

    /** The name of the SandboxClock that these options follow; empty for others, and for none. */
    public static Optional<String> followedBy(@Nullable ClockOptions options) {
        return wallOf(options) instanceof WallClock.Shared shared ? Optional.of(shared.clock()) : Optional.empty();
    }
}
