package dev.sandglass.node.clock;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the hook adds to the node's clocks.
 *
 * @param offset the guest's date minus the node's, while it runs
 * @param frozenTotal how long it has stood still in finished pauses
 * @param frozenSince the node's time at which it stopped; null while it runs
 */
public record ClockSetting(
        Duration offset, Duration frozenTotal, @Nullable Instant frozenSince) {
    public boolean frozen() {
        return frozenSince != null;
    }

    public Instant guestTime(Instant nodeTime) {
        return (frozenSince == null ? nodeTime : frozenSince).plus(offset);
    }
}
