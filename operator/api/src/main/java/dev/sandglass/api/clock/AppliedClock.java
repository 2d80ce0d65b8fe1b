package dev.sandglass.api.clock;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The clock that a node has applied and read back from a running sandbox: the shape of {@code .status.clock}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record AppliedClock(
        @JsonPropertyDescription("The offset from the node's clock, in seconds, if the sandbox started with one.")
        @Nullable
        BigDecimal offsetSeconds,

        @JsonPropertyDescription("The guest's date at its start, in UTC, if the sandbox started with one.") @Nullable
        String start,

        @JsonPropertyDescription("What the guest's clocks do during a pause: freeze or continue.")
        String pause,

        @JsonPropertyDescription("The total length of the finished frozen pauses since this start, in seconds.")
        @Nullable
        BigDecimal frozenSeconds,

        @JsonPropertyDescription("The guest's time minus the node's while the sandbox runs, in seconds.") @Nullable
        BigDecimal effectiveOffsetSeconds,

        @JsonPropertyDescription("The guest's time, only while it is frozen.") @Nullable
        String frozenAt) {

    public AppliedClock {
        offsetSeconds = asStored(offsetSeconds);
        frozenSeconds = asStored(frozenSeconds);
        effectiveOffsetSeconds = asStored(effectiveOffsetSeconds);
    }

    public static AppliedClock of(
            ClockOptions options, Duration frozen, Duration effectiveOffset, @Nullable Instant frozenAt) {
        return new AppliedClock(
                options.wall() instanceof WallClock.Offset offset ? Durations.toSeconds(offset.fromNode()) : null,
                options.wall() instanceof WallClock.Start start ? start.at().toString() : null,
                options.pause().text(),
                Durations.toSeconds(frozen),
                Durations.toSeconds(effectiveOffset),
                frozenAt == null ? null : frozenAt.toString());
    }

    /** Whether a node that was asked for these options would report that clock. Null stands for no options. */
    public static boolean matches(@Nullable AppliedClock applied, @Nullable ClockOptions asked) {
        if (applied == null || asked == null) {
            return applied == null && asked == null;
        }
        return applied.settings()
                .equals(of(asked, Duration.ZERO, Duration.ZERO, null).settings());
    }

    /** For kubectl get: the offset, the start date, or "node". */
    public static String summary(@Nullable AppliedClock clock) {
        BigDecimal offset = clock == null ? null : clock.offsetSeconds();
        if (offset != null) {
            return (offset.signum() > 0 ? "+" : "") + Durations.format(Durations.ofSeconds(offset));
        }
        return clock != null && clock.start() != null ? clock.start() : "node";
    }

    /** For lists: so many frozen seconds, to the millisecond. Empty if that leaves none. */
    public static Optional<String> lag(@Nullable BigDecimal frozenSeconds) {
        return Optional.ofNullable(frozenSeconds)
                .map(seconds -> Durations.ofSeconds(seconds).truncatedTo(ChronoUnit.MILLIS))
                .filter(length -> !length.isZero())
                .map(Durations::format);
    }

    /** Only what was asked for, which is the same for all sandboxes with those options. */
    public AppliedClock settings() {
        return new AppliedClock(offsetSeconds, start, pause, null, null, null);
    }

    // The API server keeps a fraction as a double. A value with more digits would never equal the stored one, and
    // would be written again and again.
    private static @Nullable BigDecimal asStored(@Nullable BigDecimal seconds) {
        return seconds == null ? null : Durations.plain(BigDecimal.valueOf(seconds.doubleValue()));
    }
}
