package dev.sandglass.controller.pool;

import dev.sandglass.api.node.RunState;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to report about a pool, and what to do next.
 *
 * @param trouble what keeps members from starting, even if the pool is still Ready
 * @param again when to decide again even if nothing changes
 */
record Decision(
        PoolStatus status,
        Verdict verdict,
        @Nullable Verdict trouble,
        List<Step> steps,
        @Nullable Instant again) {
    sealed interface Step {}

    /** The pod has no name yet. */
    record Create(Pod pod) implements Step {}

    record Settle(Member member, RunState idle) implements Step {}

    record Delete(Member member) implements Step {}
}
