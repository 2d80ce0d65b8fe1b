package dev.sandglass.controller.pool;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The UIDs of objects that have gone lately, so that the answer to an earlier request cannot bring one back. */
final class Tombstones {
    /** Far longer than any request. */
    private static final Duration KEPT = Duration.ofMinutes(5);

    private final Map<String, Instant> since = new LinkedHashMap<>();
    private final InstantSource clock;

    Tombstones(InstantSource clock) {
        this.clock = clock;
    }

    void add(String uid) {
        Instant now = clock.instant();
        Iterator<Instant> oldest = since.values().iterator();
        while (oldest.hasNext() && oldest.next().plus(KEPT).isBefore(now)) {
            oldest.remove();
        }
        since.putIfAbsent(uid, now);
    }

    boolean contains(@Nullable String uid) {
        return since.containsKey(uid);
    }
}
