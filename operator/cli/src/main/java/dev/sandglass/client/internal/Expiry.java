package dev.sandglass.client.internal;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * When a temporary sandbox's ttl began and when it runs out, both by this machine's clock, which need not agree with the
 * cluster's.
 */
record Expiry(Instant ready, Instant end) {
    /**
     * The cluster says how long the start took, since this process may have heard of its end much later.
     *
     * @param asked when the sandbox's creation was sent
     * @param heard when it was seen to be ready
     */
    static Expiry of(Resource sandbox, Instant asked, Instant heard, Duration ttl) {
        String readyAt = sandbox.text("/status/readyAt");
        Instant ready = readyAt.isEmpty()
                ? heard
                : asked.plus(Duration.between(
                        Instant.parse(sandbox.text("/metadata/creationTimestamp")), Instant.parse(readyAt)));
        // The API server and the controller have a clock each.
        Instant possible = ready.isBefore(asked) ? asked : ready.isAfter(heard) ? heard : ready;
        return new Expiry(possible, possible.plus(ttl));
    }

    /** How often to ask {@link #isDue}, so that half of that length is always left. */
    static Duration checkPeriod(Duration abandonAfter) {
        return abandonAfter.dividedBy(10);
    }

    boolean isDue(Instant now, Duration abandonAfter) {
        return now.plus(abandonAfter.multipliedBy(2).dividedBy(3)).isAfter(end);
    }

    Expiry movedTo(Instant newEnd) {
        return new Expiry(ready, newEnd);
    }

    /** The value for the spec. It is rounded up, since a creationTimestamp has only whole seconds. */
    Duration ttl() {
        return Duration.between(ready, end).truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    }
}
