package dev.sandglass.api.clock;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes lengths of time, for a clock's offset and for every other duration in a spec. */
public final class Durations {
    /** 146 years of 365.25 days: half of what gVisor's signed 64-bit count of nanoseconds can hold. */
    public static final Duration LIMIT = Duration.ofHours(146L * 8766);

    /** The longest text that any clock option or duration may have. */
    public static final int MAX_LENGTH = 64;

    private static final String NUMBER = "(\\d+(?:\\.\\d+)?|\\.\\d+)";
    // Helm prints a large number as 2.592e+06.
    private static final Pattern SECONDS = Pattern.compile(NUMBER + "(?:[eE][+-]?\\d{1,2})?");
    private static final Pattern TERM = Pattern.compile(NUMBER + "\\s*([a-zA-Z]+)\\s*");
    private static final Pattern ISO = Pattern.compile(
            "P(?=.)(?:#W)?(?:#D)?(?:T(?=.)(?:#H)?(?:#M)?(?:#S)?)?".replace("#", "(\\d+(?:[.,]\\d+)?)"),
            Pattern.CASE_INSENSITIVE);
    private static final List<Unit> ISO_UNITS = List.of(Unit.WEEK, Unit.DAY, Unit.HOUR, Unit.MINUTE, Unit.SECOND);
    private static final Pattern ISO_CALENDAR = Pattern.compile("P[^T]*\\d[YM].*", Pattern.CASE_INSENSITIVE);
    private static final Pattern MONTHS = Pattern.compile("M|(?i:mos?|mons?|months?)");
    private static final BigInteger NANOS_PER_SECOND = BigInteger.valueOf(1_000_000_000);

    private enum Unit {
        YEAR("31536000", "y|yrs?|years?"),
        WEEK("604800", "w|wks?|weeks?"),
        DAY("86400", "d|days?"),
        HOUR("3600", "h|hrs?|hours?"),
        MINUTE("60", "m|mins?|minutes?"),
        SECOND("1", "s|secs?|seconds?"),
        MILLISECOND("0.001", "ms|msecs?|millis|milliseconds?");

        private final BigDecimal seconds;
        private final Pattern spellings;

        Unit(String seconds, String spellings) {
            this.seconds = new BigDecimal(seconds);
            this.spellings = Pattern.compile(spellings, Pattern.CASE_INSENSITIVE);
        }

        static Optional<Unit> spelt(String word) {
            return Arrays.stream(values())
                    .filter(unit -> unit.spellings.matcher(word).matches())
                    .findFirst();
        }

        BigDecimal times(String number) {
            return seconds.multiply(new BigDecimal(number.replace(',', '.')));
        }
    }

    private Durations() {}

    /**
     * Reads seconds ({@code -0.25}), units ({@code +1h30m}, {@code -30 days}) or ISO 8601 ({@code -P400D}), to the
     * nearest nanosecond.
     *
     * @param field what a refusal calls the value
     * @throws InvalidValueException if the text is none of these, or beyond {@link #LIMIT}
     */
    public static Duration parse(String field, String text) {
        requireShort(field, text, "write a value such as 30d");
        String signed = text.strip();
        boolean negative = signed.startsWith("-");
        String unsigned =
                negative || signed.startsWith("+") ? signed.substring(1).strip() : signed;
        BigDecimal seconds = unsignedSeconds(field, text, unsigned);
        if (seconds.compareTo(toSeconds(LIMIT)) > 0) {
            throw new InvalidValueException(
                    field, text, "is beyond 146 years", "write at most 146y, or " + LIMIT.toSeconds() + " seconds");
        }
        return ofSeconds(negative ? seconds.negate() : seconds);
    }

    /** Whether the word is meant as a unit, even as one that is refused. */
    public static boolean isUnit(String word) {
        return Unit.spelt(word).isPresent() || MONTHS.matcher(word).matches();
    }

    /** Writes days, hours, minutes and seconds, such as {@code -400d} or {@code 1h30m}, in a form that parses. */
    public static String format(Duration duration) {
        Duration length = duration.abs();
        BigDecimal seconds = toSeconds(Duration.ofSeconds(length.toSecondsPart(), length.toNanosPart()));
        String whole = term(length.toDays(), "d") + term(length.toHoursPart(), "h") + term(length.toMinutesPart(), "m");
        String rest = seconds.signum() > 0 || whole.isEmpty() ? seconds.toPlainString() + "s" : "";
        return (duration.isNegative() ? "-" : "") + whole + rest;
    }

    /** Exact seconds, without trailing zeros after the point. */
    public static BigDecimal toSeconds(Duration duration) {
        return plain(BigDecimal.valueOf(duration.getSeconds()).add(BigDecimal.valueOf(duration.getNano(), 9)));
    }

    /** The duration nearest to so many seconds. */
    public static Duration ofSeconds(BigDecimal seconds) {
        BigInteger[] parts =
                seconds.setScale(9, RoundingMode.HALF_UP).unscaledValue().divideAndRemainder(NANOS_PER_SECOND);
        return Duration.ofSeconds(parts[0].longValueExact(), parts[1].longValueExact());
    }

    static BigDecimal plain(BigDecimal number) {
        BigDecimal stripped = number.stripTrailingZeros();
        return stripped.scale() < 0 ? stripped.setScale(0, RoundingMode.UNNECESSARY) : stripped;
    }

    static void requireShort(String field, String text, String wayOut) {
        if (text.length() > MAX_LENGTH) {
            throw new InvalidValueException(field, text, "is longer than " + MAX_LENGTH + " characters", wayOut);
        }
    }

    private static BigDecimal unsignedSeconds(String field, String text, String unsigned) {
        if (SECONDS.matcher(unsigned).matches()) {
            return new BigDecimal(unsigned);
        }
        if (ISO_CALENDAR.matcher(unsigned).matches()) {
            throw new InvalidValueException(
                    field, text, "has years or months, whose length is ambiguous", "write days, such as P30D or 365d");
        }
        Matcher iso = ISO.matcher(unsigned);
        return iso.matches() ? sumOfIsoTerms(iso) : sumOfTerms(field, text, unsigned);
    }

    private static BigDecimal sumOfIsoTerms(Matcher iso) {
        BigDecimal sum = BigDecimal.ZERO;
        for (int i = 0; i < ISO_UNITS.size(); i++) {
            String number = iso.group(i + 1);
            if (number != null) {
                sum = sum.add(ISO_UNITS.get(i).times(number));
            }
        }
        return sum;
    }

    private static BigDecimal sumOfTerms(String field, String text, String unsigned) {
        Matcher term = TERM.matcher(unsigned);
        BigDecimal sum = BigDecimal.ZERO;
        int position = 0;
        do {
            if (!term.region(position, unsigned.length()).lookingAt()) {
                throw unreadable(field, text, unsigned);
            }
            sum = sum.add(unit(field, text, term.group(2)).times(term.group(1)));
            position = term.end();
        } while (position < unsigned.length());
        return sum;
    }

    private static Unit unit(String field, String text, String word) {
        if (MONTHS.matcher(word).matches()) {
            throw new InvalidValueException(
                    field,
                    text,
                    "has months or a bare M, which are ambiguous",
                    "write days, such as 30d, or minutes, such as 30m");
        }
        return Unit.spelt(word)
                .orElseThrow(() -> new InvalidValueException(
                        field,
                        text,
                        "has the unknown unit \"" + word.toLowerCase(Locale.ROOT) + "\"",
                        "write y, w, d, h, m, s or ms, such as 1h30m"));
    }

    private static InvalidValueException unreadable(String field, String text, String unsigned) {
        if (unsigned.matches("[0-9a-zA-Z. ]*[a-zA-Z] *[+-] *\\d.*")) {
            return new InvalidValueException(
                    field, text, "has a sign inside it", "write one sign for the whole value, such as -1h30m or -PT1H");
        }
        return new InvalidValueException(
                field, text, "is not a duration", "write seconds (3600), units (-400d, 1h30m) or ISO 8601 (-P400D)");
    }

    private static String term(long count, String unit) {
        return count == 0 ? "" : count + unit;
    }
}
