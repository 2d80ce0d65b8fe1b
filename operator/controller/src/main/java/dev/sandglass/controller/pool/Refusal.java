package dev.sandglass.controller.pool;

import dev.sandglass.controller.status.Verdict;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A creation that the API server did not confirm.
 *
 * @param podName the next creation takes this name again, so that if the pod was made after all, there are not two
 * @param occupied how many places were taken then. A quota may have room once there are fewer.
 */
record Refusal(Verdict verdict, String podName, Plan plan, int occupied, Duration delay, Instant until) {
    private static final Duration MIN_DELAY = Duration.ofSeconds(1);
    private static final Duration MAX_DELAY = Duration.ofMinutes(1);

    static Refusal of(Verdict verdict, String podName, Census census, @Nullable Refusal before, Instant now) {
        Duration doubled = before != null && before.stillApplies(census) ? before.delay.multipliedBy(2) : MIN_DELAY;
        Duration delay = doubled.compareTo(MAX_DELAY) < 0 ? doubled : MAX_DELAY;
        return new Refusal(verdict, podName, census.plan(), census.occupied(), delay, now.plus(delay));
    }

    boolean holdsBack(Census census, Instant now) {
        return stillApplies(census) && now.isBefore(until);
    }

    private boolean stillApplies(Census census) {
        return plan.equals(census.plan()) && census.occupied() >= occupied;
    }
}
