package dev.sandglass.api.clock;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A guest's date as a line over real time. An offset, a start date, a freeze and a rate are each such a line.
 *
 * @param date what the guest reads at the real instant {@code at}
 */
public record Timeline(Instant at, Instant date, Rate rate) {
    /** Where a clock stops. gVisor's count of nanoseconds overflows 101 days later. */
    public static final Instant END = Instant.parse("2262-01-01T00:00:00Z");

    /** Whether a guest can have that date. gVisor's vDSO reads one before 1970 as the year 2465. */
    public static boolean canShow(Instant date) {
        return !date.isBefore(Instant.EPOCH) && !date.isAfter(END);
    }

    public Instant dateAt(Instant real) {
        Instant unbounded = date.plus(rate.guestTimeIn(Duration.between(at, real)));
        return unbounded.isAfter(END) ? END : unbounded.isBefore(Instant.EPOCH) ? Instant.EPOCH : unbounded;
    }

    /** The guest's date minus the real one, at the instant {@code at}. At the rate 1 it stays so. */
    public Duration offset() {
        return Duration.between(at, date);
    }

    /** The same line, that much later on the guest's side. */
    public Timeline plus(Duration advance) {
        Instant later = date.plus(advance);
        return new Timeline(at, later.isAfter(END) ? END : later, rate);
    }

    /** The real instant at which it reaches {@link #END}; empty if it stands. */
    public Optional<Instant> endsAt() {
        return rate.realTimeFor(Duration.between(date, END)).map(at::plus);
    }
}
