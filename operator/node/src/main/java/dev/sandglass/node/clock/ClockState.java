package dev.sandglass.node.clock;

import dev.sandglass.api.clock.Timeline;
import java.time.Duration;

/**
 * What a sandbox's clock does now.
 *
 * @param line the one in force, which stands during a freeze
 * @param frozenTotal how long it has stood still in finished pauses, since it was last set
 * @param shift how far sets have moved the date against the monotonic clock
 */
public record ClockState(Timeline line, boolean frozen, Duration frozenTotal, Duration shift) {}
