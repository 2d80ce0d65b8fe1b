package dev.sandglass.api.clock;

import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is asked of a sandbox's clock, checked.
 *
 * @param options null if neither offset, start nor pause is given
 * @param steering null if none of its options is given
 * @param continues whether a restore goes on from the date of the capture
 */
public record ClockRequest(
        @Nullable ClockOptions options,
        @Nullable Steering steering,
        boolean continues,
        @Nullable ZoneId timeZone) {
    public static final ClockRequest NONE = of(null);

    public static ClockRequest of(@Nullable ClockOptions options) {
        return new ClockRequest(options, null, false, null);
    }

    /** The options that the node applies. Any other option brings their defaults along. Null for no clock at all. */
    public @Nullable ClockOptions effectiveOptions() {
        return options == null && !equals(NONE) ? ClockOptions.DEFAULTS : options;
    }

    public WallClock wall() {
        return ClockOptions.wallOf(options);
    }

    /** The name of the SandboxClock to follow. */
    public Optional<String> follows() {
        return ClockOptions.followedBy(options);
    }

    public Steering effectiveSteering() {
        return steering == null ? Steering.NONE : steering;
    }

    public ClockRequest with(@Nullable ClockOptions other) {
        return new ClockRequest(other, steering, continues, timeZone);
    }

    /** Only what takes another start to change, unless it is changed in place. */
    public ClockRequest fixedPart() {
        return new ClockRequest(options, null, false, timeZone);
    }
}
