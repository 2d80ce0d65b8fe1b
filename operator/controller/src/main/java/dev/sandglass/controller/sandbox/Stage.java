package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The states of a Sandbox's state machine, which docs/how-it-works.md draws. Users ask for a {@code State} in the spec and
 * see a {@code Phase} in the status; the node is asked for a {@code RunState} on the pod.
 */
sealed interface Stage {
    /** From when the startTimeout counts; null if no start is waiting to become ready. */
    default @Nullable Instant since() {
        return null;
    }

    /**
     * Should run, and has no pod yet.
     *
     * @param ticket a lease's rank among those of the same second
     * @param restoring the snapshot that the next pod will read
     * @param cause why the last pod was released
     */
    record Waiting(
            @Nullable Instant since,
            @Nullable Long ticket,
            @Nullable String restoring,
            @Nullable Verdict cause) implements Stage {}

    /** Has a pod that has never been ready. */
    record Starting(Instant since) implements Stage {}

    /** Has a pod that has been ready, and that runs or is paused. */
    record Live() implements Stage {}

    /** Has a pod, and waits for that save before it releases it. */
    record Saving(@Nullable Instant since, String save) implements Stage {}

    record Stopped() implements Stage {}

    /** Has completed, failed or expired. Only a failure has a cause. */
    record Finished(
            Phase outcome,
            Instant at,
            @Nullable Long exitCode,
            @Nullable Verdict cause,
            boolean podLost) implements Stage {}
}
