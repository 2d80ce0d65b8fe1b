package dev.sandglass.api.clock;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/** How many seconds pass for the guest in a real one, to the sixth decimal place. */
public record Rate(long millionths) {
    public static final int MAX = 86_400;
    public static final Rate STANDING = new Rate(0);
    public static final Rate REAL_TIME = new Rate(1_000_000);

    private static final int DECIMALS = 6;
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,2})?");
    private static final String WAY_OUT = "write a number from 0 to " + MAX + ", such as 60 for a minute each second";

    /**
     * Reads a number.
     *
     * @param field what a refusal calls the value
     * @throws InvalidValueException if it is none, or out of range
     */
    public static Rate parse(String field, String text) {
        Durations.requireShort(field, text, WAY_OUT);
        if (!NUMBER.matcher(text.strip()).matches()) {
            throw new InvalidValueException(field, text, "is not a number", WAY_OUT);
        }
        BigDecimal number = new BigDecimal(text.strip());
        if (number.signum() < 0 || number.compareTo(BigDecimal.valueOf(MAX)) > 0) {
            throw new InvalidValueException(field, text, number.signum() < 0 ? "is negative" : "is too high", WAY_OUT);
        }
        Rate rate = of(number);
        if (number.signum() > 0 && rate.equals(STANDING)) {
            throw new InvalidValueException(field, text, "is too low", "write 0, or at least 0.000001");
        }
        return rate;
    }

    public static Rate of(BigDecimal number) {
        return new Rate(
                number.setScale(DECIMALS, RoundingMode.HALF_UP).unscaledValue().longValueExact());
    }

    public BigDecimal toNumber() {
        return Durations.plain(BigDecimal.valueOf(millionths, DECIMALS));
    }

    /** The spelling in manifests and annotations. */
    public String text() {
        return toNumber().toPlainString();
    }

    /** Drops fractions of a nanosecond, as the hook does. */
    Duration guestTimeIn(Duration real) {
        return Durations.ofSeconds(
                Durations.toSeconds(real).multiply(toNumber()).setScale(9, RoundingMode.DOWN));
    }

    Optional<Duration> realTimeFor(Duration guest) {
        return equals(STANDING)
                ? Optional.empty()
                : Optional.of(Durations.ofSeconds(Durations.toSeconds(guest).divide(toNumber(), 9, RoundingMode.UP)));
    }
}
