package dev.sandglass.api.clock;

/**
 * Clock options that have been checked, with the pause mode resolved. A sandbox without options has no such value.
 */
public record ClockOptions(WallClock wall, PauseMode pause) {
    public static final ClockOptions DEFAULTS = new ClockOptions(new WallClock.Node(), PauseMode.FREEZE);
}
