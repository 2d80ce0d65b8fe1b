package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Sandbox's next status. It begins as the previous one, and is the only place where its conditions are made. */
final class StatusDraft {
    private final SandboxStatus previous;
    private final long generation;
    private final Instant now;

    private Phase phase;
    private @Nullable String podName;
    private @Nullable String podUid;
    private @Nullable String podIP;
    private @Nullable String nodeName;
    private long starts;
    private @Nullable String revision;
    private @Nullable String finishedAt;
    private @Nullable Long exitCode;
    private @Nullable AppliedClock clock;
    private @Nullable String clockSummary;

    StatusDraft(Sandbox sandbox, Instant now) {
        this.previous = sandbox.readStatus();
        this.generation = sandbox.getMetadata().getGeneration();
        this.now = now;
        phase = Objects.requireNonNullElse(previous.phase(), Phase.PENDING);
        podName = previous.podName();
        podUid = previous.podUid();
        podIP = previous.podIP();
        nodeName = previous.nodeName();
        starts = previous.starts();
        revision = previous.revision();
        finishedAt = previous.finishedAt();
        exitCode = previous.exitCode();
        clock = previous.clock();
        clockSummary = previous.clockSummary();
    }

    /** Takes over what the pod shows. A pod that the status has not seen before is a new start. */
    void follow(PodView pod) {
        if (!pod.uid().equals(podUid)) {
            release();
            starts++;
            podUid = pod.uid();
            revision = pod.revision();
        }
        podName = pod.name();
        podIP = pod.status().getPodIP();
        nodeName = pod.pod().getSpec().getNodeName();
        pod.report().ifPresent(this::showClock);
        if (finishedAt == null) {
            phase = pod.isPending() || !hasReport() ? Phase.PENDING : Phase.RUNNING;
        }
    }

    /** Ends the current start. The pod's UID stays, to tell a pod that is on its way out from a new one. */
    void release() {
        forgetGuest();
        podName = null;
        nodeName = null;
        finishedAt = null;
        exitCode = null;
    }

    /** Shows nothing of a guest that no longer runs, but leaves the start open. */
    void forgetGuest() {
        phase = Phase.PENDING;
        podIP = null;
        clock = null;
        clockSummary = null;
    }

    void finish(Phase outcome, @Nullable Long code) {
        phase = outcome;
        exitCode = code;
        finishedAt = Objects.requireNonNullElse(finishedAt, Conditions.timestamp(now));
    }

    boolean hasReport() {
        return clockSummary != null;
    }

    @Nullable
    AppliedClock clock() {
        return clock;
    }

    /** Whether the latest start was made from another spec than this one. */
    boolean isBehind(Desired desired) {
        return !(desired instanceof Desired.Valid valid
                && valid.blueprint().revision().equals(revision));
    }

    SandboxStatus toStatus(Desired desired, Verdict verdict) {
        Conditions conditions = new Conditions(previous.conditions(), generation, now).summarize(verdict);
        setClockApplied(conditions, verdict);
        setUpToDate(conditions, desired);
        boolean firstReady = previous.readyAt() == null && verdict.reason().kind() == Reason.Kind.AS_ASKED;
        return new SandboxStatus(
                phase,
                podName,
                podUid,
                podIP,
                nodeName,
                starts,
                revision,
                firstReady ? Conditions.timestamp(now) : previous.readyAt(),
                finishedAt,
                exitCode,
                clock,
                clockSummary,
                generation,
                conditions.toList());
    }

    private void showClock(NodeReport report) {
        clock = report.clock();
        if (clock != null && clock.offsetSeconds() != null) {
            clockSummary = (clock.offsetSeconds().signum() > 0 ? "+" : "")
                    + Durations.format(Durations.ofSeconds(clock.offsetSeconds()));
        } else {
            clockSummary = clock != null && clock.start() != null ? clock.start() : "node";
        }
    }

    private void setClockApplied(Conditions conditions, Verdict verdict) {
        if (verdict.reason() == Reason.CLOCK_MISMATCH) {
            conditions.set(Conditions.CLOCK_APPLIED, false, verdict.reason().text(), verdict.message());
        } else if (!hasReport()) {
            conditions.set(Conditions.CLOCK_APPLIED, false, "NotReported", "No node has reported a clock");
        } else if (clock == null) {
            conditions.set(Conditions.CLOCK_APPLIED, true, "NodeTime", "The guest has the node's time");
        } else {
            conditions.set(Conditions.CLOCK_APPLIED, true, "Applied", "The node has applied .status.clock");
        }
    }

    private void setUpToDate(Conditions conditions, Desired desired) {
        if (desired instanceof Desired.Invalid) {
            conditions.set(Conditions.UP_TO_DATE, false, "InvalidSpec", "The spec cannot be applied");
        } else if (podName == null && finishedAt == null) {
            conditions.set(Conditions.UP_TO_DATE, false, "NotStarted", "The Sandbox has no pod");
        } else if (isBehind(desired)) {
            conditions.set(
                    Conditions.UP_TO_DATE,
                    false,
                    "WaitingForNextStart",
                    "The edit applies at the next start; set updatePolicy: Recreate to restart now");
        } else {
            conditions.set(Conditions.UP_TO_DATE, true, "UpToDate", "The latest start was made from this spec");
        }
    }
}
