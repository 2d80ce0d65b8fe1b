package dev.sandglass.node.clock;

import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.host.HostClock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the hook adds to the node's clocks, in nanoseconds.
 *
 * @param monotonicOffset zero at the start; only a thaw changes it, so it also sums up the time spent frozen
 * @param frozenAt the node's moment at which the guest's clocks stand still
 */
public record ClockSetting(long realtimeOffset, long monotonicOffset, HostClock.@Nullable Moment frozenAt) {
    /** The setting with which a guest begins. */
    static ClockSetting initial(WallClock wall, HostClock.Reading now) {
        long offset = 0;
        if (wall instanceof WallClock.Offset shifted) {
            offset = shifted.fromNode().toNanos();
        } else if (wall instanceof WallClock.Start start) {
            offset = Duration.between(Instant.EPOCH, start.at()).toNanos() - now.realtime();
        }
        return new ClockSetting(offset, 0, null);
    }

    public boolean frozen() {
        return frozenAt != null;
    }

    ClockSetting freeze(HostClock.Moment now) {
        return new ClockSetting(realtimeOffset, monotonicOffset, now);
    }

    /** Lets both clocks go on from where they stood. Each takes its own length, as the node's date may have been set. */
    ClockSetting thaw(HostClock.Reading now) {
        if (frozenAt == null) {
            return this;
        }
        return new ClockSetting(
                realtimeOffset - (now.realtime() - frozenAt.clocks().realtime()),
                monotonicOffset - (now.monotonic() - frozenAt.clocks().monotonic()),
                null);
    }

    /** The guest's date at one of the node's moments. */
    public Instant guestTime(HostClock.Reading now) {
        long nodeTime = frozenAt == null ? now.realtime() : frozenAt.clocks().realtime();
        return Instant.EPOCH.plusNanos(nodeTime).plusNanos(realtimeOffset);
    }
}
