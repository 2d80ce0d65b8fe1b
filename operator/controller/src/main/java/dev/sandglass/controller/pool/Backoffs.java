package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.PoolStatus.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Spaces out the replacement of members that fail. A failed member keeps its place, and its logs, for a wait that
 * doubles from 2 s to 5 minutes.
 */
final class Backoffs {
    private static final Duration LONGEST = Duration.ofMinutes(5);
    private static final Duration FORGIVEN_AFTER = Duration.ofMinutes(10);

    private Backoffs() {}

    static @Nullable Backoff next(@Nullable Backoff before, boolean anyFailed, Instant now) {
        if (!anyFailed) {
            return before == null ? null : new Backoff(before.failures(), before.until(), true);
        }
        if (before != null && !before.over()) {
            return before;
        }
        // Becoming ready forgives nothing, since a member may fail a second later.
        long failures = before == null || until(before).plus(FORGIVEN_AFTER).isBefore(now) ? 1 : before.failures() + 1;
        Duration wait = Duration.ofSeconds(Math.min(1L << Math.min(failures, 16), LONGEST.toSeconds()));
        return new Backoff(
                failures, now.plus(wait).truncatedTo(ChronoUnit.MILLIS).toString(), false);
    }

    static Instant until(Backoff backoff) {
        return Instant.parse(backoff.until());
    }
}
