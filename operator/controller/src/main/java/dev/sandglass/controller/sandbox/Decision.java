package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.RunState;
import dev.sandglass.api.sandbox.ClaimTemplate;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.sandbox.Restored;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to report about a Sandbox, and the one step to take next.
 *
 * @param ports those that its Service must have; null to leave that as it is
 * @param deadline when a lifetime runs out
 * @param isBrief whether this only pauses, resumes or changes the clock after an edit. The status can then wait for the node's
 *     answer: it has nothing new to remember, and its old generation shows that the edit is in progress
 */
record Decision(
        SandboxStatus status,
        Verdict verdict,
        Step step,
        @Nullable List<Port> ports,
        @Nullable Instant deadline,
        boolean isBrief) {
    static final Duration MIN_RETRY = Duration.ofSeconds(1);
    private static final Duration MAX_RETRY = Duration.ofMinutes(1);

    /** How long a node may take for that before the status says that it is at it. */
    private static final Duration BRIEF = Duration.ofMillis(250);

    /** Is taken after the status is written, so that a deletion is never mistaken for a loss. */
    sealed interface Step {}

    /** Is taken before the status is written, which then tells of the outcome. */
    sealed interface Create extends Step {}

    /** Nothing to do until something changes. */
    record Rest() implements Step {}

    /** Look again then, since no watch will tell. */
    record Retry(Duration after) implements Step {}

    /** Try again what has been refused since then. It needs no counter: the wait is half the time that has passed. */
    record BackOff(Instant since) implements Step {
        Duration waitFrom(Instant now) {
            Duration half = Duration.between(since, now).dividedBy(2);
            return Collections.min(List.of(MAX_RETRY, Collections.max(List.of(MIN_RETRY, half))));
        }
    }

    /** The claims come first. */
    record CreatePod(Pod pod, List<ClaimTemplate> claims) implements Create {}

    record CreateSnapshot(SandboxSnapshot snapshot) implements Create {}

    /** Asks the lease's pool for a member. */
    record Claim() implements Create {}

    record AskNode(PodView pod, RunState state) implements Step {}

    record EditClock(PodView pod, Map<String, @Nullable String> annotations) implements Step {}

    record DeletePod(PodView pod) implements Step {}

    record DeleteSnapshot(SnapshotView snapshot) implements Step {}

    record DeleteSandbox() implements Step {}

    /** The restore that this status is the first to tell of. */
    Optional<Restored> restoreSince(SandboxStatus previous) {
        return Optional.ofNullable(status.restored())
                .filter(restored -> previous.restored() == null || !Objects.equals(status.podUid(), previous.podUid()));
    }

    /** How long until the next decision is due; empty if only a change calls for one. */
    Optional<Duration> waitFrom(Instant now) {
        return Stream.of(
                        isBrief ? BRIEF : null,
                        step instanceof Retry retry ? retry.after() : null,
                        step instanceof BackOff backOff ? backOff.waitFrom(now) : null,
                        Lifetimes.waitUntil(deadline, now))
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder());
    }
}
