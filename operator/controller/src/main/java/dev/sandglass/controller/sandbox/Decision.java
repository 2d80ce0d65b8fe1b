package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.RunState;
import dev.sandglass.api.sandbox.Restored;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to report about a Sandbox, and the one step to take next.
 *
 * @param deadline when a lifetime runs out
 */
record Decision(
        SandboxStatus status,
        Verdict verdict,
        Step step,
        @Nullable Instant deadline) {
    /** Is taken after the status is written, so that a deletion is never mistaken for a loss. */
    sealed interface Step {}

    /** Is taken before the status is written, which then tells of the outcome. */
    sealed interface Create extends Step {}

    /** Nothing to do until something changes. */
    record Rest() implements Step {}

    /** Look again then, since no watch will tell. */
    record Retry(Duration after) implements Step {}

    record CreatePod(Pod pod) implements Create {}

    record CreateSave(SandboxSnapshot save) implements Create {}

    /** Asks the lease's pool for a member. */
    record Claim() implements Create {}

    record AskNode(PodView pod, RunState state) implements Step {}

    record DeletePod(PodView pod) implements Step {}

    record DeleteSave(SnapshotView save) implements Step {}

    record DeleteSandbox() implements Step {}

    /**
     * Whether this only pauses or resumes a Sandbox that was Ready. The status can then wait for the node's answer: it
     * has nothing to remember, and its old generation shows that the edit is in progress.
     */
    boolean isBriefChangeOf(SandboxStatus previous) {
        Reason before = Verdict.in(previous.conditions()).map(Verdict::reason).orElse(null);
        return step instanceof AskNode
                && Objects.equals(status.podUid(), previous.podUid())
                && ((before == Reason.RUNNING && verdict.reason() == Reason.PAUSING)
                        || (before == Reason.PAUSED && verdict.reason() == Reason.RESUMING));
    }

    /** The restore that this status is the first to tell of. */
    Optional<Restored> restoreSince(SandboxStatus previous) {
        return Optional.ofNullable(status.restored())
                .filter(restored -> previous.restored() == null || !Objects.equals(status.podUid(), previous.podUid()));
    }

    /** How long until the next decision is due; empty if only a change calls for one. */
    Optional<Duration> waitFrom(Instant now) {
        return Stream.concat(
                        step instanceof Retry retry ? Stream.of(retry.after()) : Stream.empty(),
                        // Timers count whole milliseconds, and must not fire before the deadline.
                        Stream.ofNullable(deadline)
                                .map(at -> Duration.between(now, at).plusMillis(1)))
                .map(wait -> wait.isNegative() ? Duration.ZERO : wait)
                .min(Comparator.naturalOrder());
    }
}
