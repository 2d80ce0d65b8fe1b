package dev.sandglass.controller.pool;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.controller.pod.PodClock;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds why an unleased member must never be handed to a lease. */
record MemberFaults(PodView pod) {
    /** How long after its readiness a member may be frozen and still count as beginning at the pool's start date. */
    static final Duration FREEZE_WITHIN = Duration.ofSeconds(10);

    private static final String READY_AT_ANNOTATION = PodPlan.ANNOTATION_PREFIX + "ready-at";
    private static final String SANDBOX_ID_ANNOTATION = PodPlan.ANNOTATION_PREFIX + "sandbox-id";

    /** Annotations with what a pause would hide: when, and in which sandbox, the member was ready. */
    Map<String, String> notesAtReadiness() {
        Map<String, String> annotations = new HashMap<>();
        pod.readySince().ifPresent(since -> annotations.put(READY_AT_ANNOTATION, since));
        pod.report().ifPresent(report -> annotations.put(SANDBOX_ID_ANNOTATION, report.sandboxId()));
        return annotations;
    }

    Optional<Verdict> find(Desired.Valid desired) {
        return PodDiagnosis.ofFailedRestore(pod)
                .or(new PodClock(pod)::refusal)
                .or(() -> pod.accident().map(this::failed))
                .or(() -> pod.report().flatMap(report -> ofGuest(desired, report)));
    }

    private Optional<Verdict> ofGuest(Desired.Valid desired, NodeReport report) {
        if (!AppliedClock.matches(
                report.clock(), desired.plan().request().clock().effectiveOptions())) {
            return Optional.of(Reason.CLOCK_MISMATCH.because("The node applied another clock than spec.clock to "
                    + pod.name() + "; stop whatever changes the sandglass.dev annotations of new pods"));
        }
        if (!report.sandboxId().equals(pod.annotation(SANDBOX_ID_ANNOTATION).orElse(report.sandboxId()))) {
            return Optional.of(failed("Its sandbox crashed, or its node restarted"));
        }
        if (pod.containers().anyMatch(container -> Objects.requireNonNullElse(container.getRestartCount(), 0) > 0)) {
            return Optional.of(failed("One of its containers has restarted"));
        }
        return wasFrozenLate(report.clock())
                ? Optional.of(failed("It ran on for more than " + FREEZE_WITHIN.toSeconds() + " s before it was frozen,"
                        + " so its date is past clock.start; the controller or the agent was down or overloaded"))
                : Optional.empty();
    }

    // Both times are the node's, so the controller's own clock plays no part.
    private boolean wasFrozenLate(@Nullable AppliedClock clock) {
        String readyAt = pod.annotation(READY_AT_ANNOTATION).orElse(null);
        if (readyAt == null
                || clock == null
                || clock.start() == null
                || clock.frozenAt() == null
                || clock.effectiveOffsetSeconds() == null) {
            return false;
        }
        try {
            Instant frozen = Instant.parse(clock.frozenAt()).minus(Durations.ofSeconds(clock.effectiveOffsetSeconds()));
            return frozen.isAfter(Instant.parse(readyAt).plus(FREEZE_WITHIN));
        } catch (DateTimeException | ArithmeticException e) {
            // Someone has spoilt the annotations, so its date is unknown.
            return true;
        }
    }

    Verdict failed(String how) {
        return Reason.MEMBER_FAILED.because("The member " + pod.name() + " failed before it was leased: " + how);
    }
}
