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
record Refusal(Verdict verdict, String podName, Desired desired, int occupied, Duration delay, Instant until) {
    private static final Duration MIN_DELAY = Duration.ofSeconds(1);
    private static final Duration MAX_DELAY = Duration.ofMinutes(1);
    private static final Duration KEPT = Duration.ofMinutes(10);

    static Refusal of(Verdict verdict, String podName, PoolState state, @Nullable Refusal before, Instant now) {
        Duration doubled = before != null && before.stillApplies(state) ? before.delay.multipliedBy(2) : MIN_DELAY;
        Duration delay = doubled.compareTo(MAX_DELAY) < 0 ? doubled : MAX_DELAY;
        return new Refusal(verdict, podName, state.desired(), state.occupied(), delay, now.plus(delay));
    }

    boolean holdsBack(PoolState state, Instant now) {
        return stillApplies(state) && now.isBefore(until);
    }

    boolean isDisprovedBy(PoolState state) {
        return state.members().stream().anyMatch(member -> member.pod().name().equals(podName));
    }

    /** It outlives its pool, which may be created again before the watch has shown the pod. */
    boolean isForgotten(Instant now) {
        return until.plus(KEPT).isBefore(now);
    }

    private boolean stillApplies(PoolState state) {
        return desired.equals(state.desired()) && state.occupied() >= occupied;
    }
}
