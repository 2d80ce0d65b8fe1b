package dev.sandglass.api.clock;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one reader of clock options, wherever they were written.
 *
 * @param fieldPrefix what precedes "offset", "start" and "pause" in a refusal, such as {@code spec.clock.}
 */
public record ClockParser(String fieldPrefix) {
    /** The first instant after the latest start date. */
    private static final Instant END_OF_STARTS = Instant.parse("2117-01-01T00:00:00Z");

    private static final String WRITE_A_DATE = "write a date such as \"2025-03-01T09:00:00Z\"";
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
        if (offset == null && start == null && pause == null) {
            return Optional.empty();
        }
        return Optional.of(new ClockOptions(wall(offset, start, now), pause == null ? PauseMode.FREEZE : pause(pause)));
    }

    private WallClock wall(@Nullable String offset, @Nullable String start, Instant now) {
        if (offset != null && start != null) {
            throw new InvalidValueException(fieldPrefix + "offset and " + fieldPrefix
                    + "start are both set; keep one, such as the offset -30d or the start \"2025-03-01T09:00:00Z\"");
        }
        if (offset != null) {
            return new WallClock.Offset(offset(offset, now));
        }
        return start != null ? new WallClock.Start(start(start)) : new WallClock.Node();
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

    private Instant start(String text) {
        String field = fieldPrefix + "start";
        Durations.requireShort(field, text, WRITE_A_DATE);
        Matcher date = DATE.matcher(text.strip());
        if (!date.matches()) {
            throw new InvalidValueException(field, text, "is not an ISO 8601 date and time", WRITE_A_DATE);
        }
        Instant start;
        try {
            start = instant(date);
        } catch (DateTimeException e) {
            throw new InvalidValueException(field, text, "is an impossible date", WRITE_A_DATE);
        }
        if (start.isBefore(Instant.EPOCH) || !start.isBefore(END_OF_STARTS)) {
            throw new InvalidValueException(field, text, "is outside the years 1970 to 2116, in UTC", WRITE_A_DATE);
        }
        if (date.group("utc") == null && date.group("zone") == null) {
            throw new InvalidValueException(
                    field, text, "has no time zone", "write \"" + start + "\" or add an offset such as +02:00");
        }
        return start;
    }

    private static Instant instant(Matcher date) {
        String fraction = Objects.requireNonNullElse(date.group("fraction"), "") + "000000000";
        int nanos = Integer.parseInt(fraction.substring(0, 9));
        return LocalDate.of(number(date, "year"), number(date, "month"), number(date, "day"))
                .atTime(LocalTime.of(number(date, "hour"), number(date, "minute"), number(date, "second"), nanos))
                .toInstant(ZoneOffset.of(Objects.requireNonNullElse(date.group("zone"), "Z")));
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
