package dev.sandglass.api.clock;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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

        @JsonPropertyDescription(
                "The guest's time minus the node's while the sandbox runs, in seconds. Only at the rate 1.")
        @Nullable
        BigDecimal effectiveOffsetSeconds,

        @JsonPropertyDescription("The guest's time, only while it is frozen.") @Nullable
        String frozenAt,

        @JsonPropertyDescription("How many seconds pass for the guest in a real one, unless it is frozen.") @Nullable
        BigDecimal rate,

        @JsonPropertyDescription("How much of the advance has been skipped, in seconds.") @Nullable
        BigDecimal advancedSeconds,

        @JsonPropertyDescription("The guest's date at the real instant at. It goes on from there at the rate.")
        @Nullable
        String date,

        @JsonPropertyDescription("The real instant of the clock's latest change.") @Nullable
        String at,

        @JsonPropertyDescription("True once the clock has run into the year 2262, where it stands.") @Nullable
        Boolean ended,

        @JsonPropertyDescription(
                "The SandboxClock that it follows. While that takes steps, only its own status keeps up.")
        @Nullable
        String follow) {

    /** A clock as the first release reports it. */
    public AppliedClock(
            @Nullable BigDecimal offsetSeconds,
            @Nullable String start,
            String pause,
            @Nullable BigDecimal frozenSeconds,
            @Nullable BigDecimal effectiveOffsetSeconds,
            @Nullable String frozenAt) {
        this(
                offsetSeconds,
                start,
                pause,
                frozenSeconds,
                effectiveOffsetSeconds,
                frozenAt,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    public AppliedClock {
        rate = asStored(rate);
        advancedSeconds = asStored(advancedSeconds);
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
                frozenAt == null ? null : frozenAt.toString(),
                null,
                null,
                null,
                null,
                null,
                ClockOptions.followedBy(options).orElse(null));
    }

    /** Adds what only a clock that can be steered has. The line is the one on which it runs unless it is frozen. */
    public AppliedClock steered(Timeline line, Duration advanced, boolean hasEnded) {
        return new AppliedClock(
                offsetSeconds,
                start,
                pause,
                frozenSeconds,
                line.rate().equals(Rate.REAL_TIME) && !hasEnded ? effectiveOffsetSeconds : null,
                frozenAt,
                line.rate().toNumber(),
                Durations.toSeconds(advanced),
                line.date().toString(),
                line.at().toString(),
                hasEnded ? true : null,
                follow);
    }

    /** For a snapshot, which has the guest's date in a field of its own. */
    public AppliedClock withoutDates() {
        return new AppliedClock(
                offsetSeconds,
                start,
                pause,
                frozenSeconds,
                effectiveOffsetSeconds,
                null,
                rate,
                advancedSeconds,
                null,
                null,
                ended,
                follow);
    }

    /** The line that the guest is on; empty for a pool's clock, which has only settings. */
    public Optional<Timeline> timeline() {
        if (frozenAt != null) {
            return Optional.of(new Timeline(
                    at == null ? Instant.EPOCH : Instant.parse(at), Instant.parse(frozenAt), Rate.STANDING));
        }
        if (at != null && date != null && rate != null) {
            return Optional.of(new Timeline(Instant.parse(at), Instant.parse(date), Rate.of(rate)));
        }
        return Optional.ofNullable(effectiveOffsetSeconds)
                .map(offset ->
                        new Timeline(Instant.EPOCH, Instant.EPOCH.plus(Durations.ofSeconds(offset)), Rate.REAL_TIME));
    }

    /** Whether that much has been skipped, as far as a status can hold its digits. */
    public boolean hasAdvanced(Duration total) {
        return same(Objects.requireNonNullElse(advancedSeconds, BigDecimal.ZERO), Durations.toSeconds(total));
    }

    /** Whether a node that was asked for these options would report that clock. Null stands for no options. */
    public static boolean matches(@Nullable AppliedClock applied, @Nullable ClockOptions asked) {
        if (applied == null || asked == null) {
            return applied == null && asked == null;
        }
        AppliedClock wanted = of(asked, Duration.ZERO, Duration.ZERO, null);
        return same(applied.offsetSeconds, wanted.offsetSeconds)
                && Objects.equals(applied.start, wanted.start)
                && Objects.equals(applied.follow, wanted.follow)
                && wanted.pause.equals(applied.pause);
    }

    /** For kubectl get: the offset, the start date, the followed clock or "node", and then any advance and rate. */
    public static String summary(@Nullable AppliedClock clock) {
        return clock == null ? beginning(null) : summary(beginning(clock), clock.advancedSeconds, clock.rate);
    }

    /** The same for options that no node has applied. */
    public static String summaryOf(@Nullable ClockOptions options) {
        return summary(options == null ? null : of(options, Duration.ZERO, Duration.ZERO, null));
    }

    public static String summary(String beginning, @Nullable BigDecimal advancedSeconds, @Nullable BigDecimal rate) {
        List<String> steering = new ArrayList<>();
        if (advancedSeconds != null && advancedSeconds.signum() > 0) {
            steering.add("+" + Durations.format(Durations.ofSeconds(advancedSeconds)));
        }
        if (rate != null && !same(rate, BigDecimal.ONE)) {
            steering.add(rate.toPlainString() + "x");
        }
        return beginning + (steering.isEmpty() ? "" : " (" + String.join(", ", steering) + ")");
    }

    private static String beginning(@Nullable AppliedClock clock) {
        if (clock != null && clock.follow != null) {
            return "clock/" + clock.follow;
        }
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
        BigDecimal asked = follow != null || same(rate, BigDecimal.ONE) ? null : rate;
        return new AppliedClock(offsetSeconds, start, pause, null, null, null, asked, null, null, null, null, follow);
    }

    private static boolean same(@Nullable BigDecimal one, @Nullable BigDecimal other) {
        if (one == null || other == null) {
            return one == null && other == null;
        }
        return one.doubleValue() == other.doubleValue();
    }

    // The API server keeps a fraction as a double. A value with more digits would never equal the stored one, and
    // would be written again and again.
    public static @Nullable BigDecimal asStored(@Nullable BigDecimal seconds) {
        return seconds == null ? null : Durations.plain(BigDecimal.valueOf(seconds.doubleValue()));
    }
}
