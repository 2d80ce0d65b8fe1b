package dev.sandglass.api.clock;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one reader of clock options, wherever they were written.
 *
 * @param fieldPrefix what precedes an option's name in a refusal, such as {@code spec.clock.} or {@code --clock-}
 */
public record ClockParser(String fieldPrefix) {
    /** The first instant after the latest start date. */
    private static final Instant END_OF_STARTS = Instant.parse("2117-01-01T00:00:00Z");

    private static final Duration SHORTEST_STEP = Duration.ofMillis(1);
    private static final String WRITE_A_DATE = "write a date such as \"2025-03-01T09:00:00Z\"";
    private static final Pattern CLOCK_NAME = Pattern.compile(ClockRules.NAME);
    private static final Pattern DATE = Pattern.compile(
            "(?<year>\\d{4})-?(?<month>\\d\\d)-?(?<day>\\d\\d)"
                    + "(?:(?:T| +)(?<hour>\\d\\d):?(?<minute>\\d\\d)"
                    + "(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?"
                    + " *(?:(?<utc>Z|UTC)|(?<zone>[+-]\\d\\d(?::?\\d\\d)?))?)?",
            Pattern.CASE_INSENSITIVE);

    /**
     * Checks the three options together, and resolves the pause mode.
     *
     * @param now the node's time, which an offset must not take back beyond 1970
     * @return empty if none of the three is given
     * @throws InvalidValueException if any is refused
     */
    public Optional<ClockOptions> parse(
            @Nullable String offset, @Nullable String start, @Nullable String pause, Instant now) {
        return options(new ClockSpec(offset, start, pause), null, now);
    }

    /**
     * Checks all options together.
     *
     * @throws InvalidValueException if any is refused
     */
    public ClockRequest parse(ClockSpec clock, Instant now) {
        ZoneId zone = clock.timeZone() == null ? null : timeZone(clock.timeZone());
        if (clock.follow() != null) {
            return new ClockRequest(ClockOptions.following(followed(clock, clock.follow())), null, false, zone);
        }
        ClockOptions options = options(clock, zone, now).orElse(null);
        Steering steering = steering(clock);
        Instant first = ClockOptions.wallOf(options).dateAt(now);
        if (steering != null && !Timeline.canShow(first.plus(steering.advance()))) {
            throw new InvalidValueException(
                    field("advance"),
                    Objects.toString(clock.advance()),
                    "takes the guest past 2261",
                    "write a smaller one");
        }
        return new ClockRequest(options, steering, clock.onRestore() != null && continues(clock.onRestore()), zone);
    }

    private String followed(ClockSpec clock, String text) {
        // The annotation is sandglass.dev/clock itself.
        String field = fieldPrefix.endsWith("/clock-") ? fieldPrefix.replaceFirst("-$", "") : field("follow");
        String name = text.strip().toLowerCase(Locale.ROOT);
        if (!CLOCK_NAME.matcher(name).matches()) {
            throw new InvalidValueException(field, text, "cannot name a SandboxClock", ClockRules.WRITE_A_NAME);
        }
        if (!clock.equals(ClockSpec.following(text, clock.timeZone()))) {
            throw new InvalidValueException(field + " " + ClockRules.FOLLOW_ALONE);
        }
        return name;
    }

    private Optional<ClockOptions> options(ClockSpec clock, @Nullable ZoneId zone, Instant now) {
        if (clock.offset() == null && clock.start() == null && clock.pause() == null) {
            return Optional.empty();
        }
        WallClock wall = wall(clock.offset(), clock.start(), zone, now);
        return Optional.of(new ClockOptions(wall, clock.pause() == null ? PauseMode.FREEZE : pause(clock.pause())));
    }

    private @Nullable Steering steering(ClockSpec clock) {
        if (Stream.of(clock.rate(), clock.advance(), clock.step(), clock.stepTimeout(), clock.reset())
                .allMatch(Objects::isNull)) {
            return null;
        }
        if (clock.reset() != null) {
            Durations.requireShort(field("reset"), clock.reset(), "write a short token, such as a counter");
        }
        return new Steering(
                clock.rate() == null ? Rate.REAL_TIME : Rate.parse(field("rate"), clock.rate()),
                clock.advance() == null ? Duration.ZERO : length("advance", clock.advance(), Duration.ZERO),
                clock.step() == null ? null : length("step", clock.step(), SHORTEST_STEP),
                clock.stepTimeout() == null
                        ? Steering.NONE.stepTimeout()
                        : length("stepTimeout", clock.stepTimeout(), Duration.ZERO),
                clock.reset());
    }

    private Duration length(String option, String text, Duration least) {
        Duration length = Durations.parse(field(option), text);
        if (length.compareTo(least) < 0) {
            String cause = length.isNegative() ? "is negative" : "is shorter than a millisecond";
            throw new InvalidValueException(field(option), text, cause, "write a length such as 1m or 30d");
        }
        return length;
    }

    private boolean continues(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "continue" -> true;
            case "restart" -> false;
            default ->
                throw new InvalidValueException(field("onRestore"), text, "is unknown", "write Restart or Continue");
        };
    }

    // Java's own SystemV names are in no zone database.
    private ZoneId timeZone(String text) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(name -> name.equalsIgnoreCase(text.strip()) && !name.startsWith("SystemV/"))
                .findFirst()
                .map(ZoneId::of)
                .orElseThrow(() -> new InvalidValueException(
                        field("timeZone"), text, "is not a time zone", "write a name such as Europe/Berlin or UTC"));
    }

    /** Flags and annotations spell stepTimeout as step-timeout. */
    private String field(String option) {
        return fieldPrefix
                + (fieldPrefix.endsWith("-")
                        ? option.replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT)
                        : option);
    }

    private WallClock wall(@Nullable String offset, @Nullable String start, @Nullable ZoneId zone, Instant now) {
        if (offset != null && start != null) {
            throw new InvalidValueException(fieldPrefix + "offset and " + fieldPrefix
                    + "start are both set; keep one, such as the offset -30d or the start \"2025-03-01T09:00:00Z\"");
        }
        if (offset != null) {
            return new WallClock.Offset(offset(offset, now));
        }
        return start != null ? new WallClock.Start(start(field("start"), start, zone)) : new WallClock.Node();
    }

    private Duration offset(String text, Instant now) {
        String field = fieldPrefix + "offset";
        Duration offset = Durations.parse(field, text);
        // gVisor's vDSO reads a time before 1970 as one in the year 2465.
        if (now.plus(offset).isBefore(Instant.EPOCH)) {
            throw new InvalidValueException(
                    field,
                    text,
                    "puts the guest before 1970",
                    "write a smaller offset, such as -50y, or the start \"1970-01-01T00:00:00Z\"");
        }
        return offset;
    }

    /**
     * Reads a date by the rules for a start.
     *
     * @param field what a refusal calls it
     * @param timeZone with one, it may be a local time
     */
    public Instant date(String field, String text, @Nullable String timeZone) {
        return start(field, text, timeZone == null ? null : timeZone(timeZone));
    }

    private static Instant start(String field, String text, @Nullable ZoneId zone) {
        Durations.requireShort(field, text, WRITE_A_DATE);
        Matcher date = DATE.matcher(text.strip());
        if (!date.matches()) {
            throw new InvalidValueException(field, text, "is not an ISO 8601 date and time", WRITE_A_DATE);
        }
        boolean isLocal = date.group("utc") == null && date.group("zone") == null;
        Instant start;
        try {
            LocalDateTime written = dateAndTime(date);
            start = written.toInstant(
                    isLocal && zone != null
                            ? offsetOf(field, written, zone, text)
                            : ZoneOffset.of(Objects.requireNonNullElse(date.group("zone"), "Z")));
        } catch (DateTimeException e) {
            throw new InvalidValueException(field, text, "is an impossible date", WRITE_A_DATE);
        }
        if (start.isBefore(Instant.EPOCH) || !start.isBefore(END_OF_STARTS)) {
            throw new InvalidValueException(field, text, "is outside the years 1970 to 2116, in UTC", WRITE_A_DATE);
        }
        if (isLocal && zone == null) {
            throw new InvalidValueException(
                    field, text, "has no time zone", "write \"" + start + "\" or add an offset such as +02:00");
        }
        return start;
    }

    private static ZoneOffset offsetOf(String field, LocalDateTime local, ZoneId zone, String text) {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw new InvalidValueException(
                    field,
                    text,
                    "is skipped in " + zone + ", as its clocks go forward",
                    "write an earlier or a later time");
        }
        if (offsets.size() > 1) {
            throw new InvalidValueException(
                    field,
                    text,
                    "comes twice in " + zone + ", as its clocks go back",
                    "add " + offsets.get(0) + " for the first or " + offsets.get(1) + " for the second");
        }
        return offsets.get(0);
    }

    private static LocalDateTime dateAndTime(Matcher date) {
        String fraction = Objects.requireNonNullElse(date.group("fraction"), "") + "000000000";
        int nanos = Integer.parseInt(fraction.substring(0, 9));
        return LocalDate.of(number(date, "year"), number(date, "month"), number(date, "day"))
                .atTime(LocalTime.of(number(date, "hour"), number(date, "minute"), number(date, "second"), nanos));
    }

    private static int number(Matcher date, String part) {
        return Integer.parseInt(Objects.requireNonNullElse(date.group(part), "0"));
    }

    private PauseMode pause(String text) {
        return Arrays.stream(PauseMode.values())
                .filter(mode -> mode.text().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new InvalidValueException(
                        fieldPrefix + "pause", text, "is not a pause mode", "write freeze or continue"));
    }
}
