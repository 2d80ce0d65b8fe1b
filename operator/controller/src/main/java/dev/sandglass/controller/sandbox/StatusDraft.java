package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Restored;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Sandbox's next status. It begins as the previous one, and is the only place where its conditions are made. */
final class StatusDraft {
    private final SandboxStatus previous;
    private final long generation;
    private final Instant now;
    private final boolean isLease;

    private Phase phase;
    private @Nullable String podName;
    private @Nullable String podUid;
    private @Nullable String sandboxId;
    private @Nullable String podIP;
    private @Nullable String nodeName;
    private @Nullable Long ticket;
    private long starts;
    private @Nullable String revision;
    private @Nullable String templateRevision;
    private @Nullable String startingSince;
    private @Nullable String readyAt;
    private @Nullable String finishedAt;
    private @Nullable Long exitCode;
    private @Nullable String saving;
    private @Nullable String savedSnapshot;
    private boolean resumesSave;
    private @Nullable String restoring;
    private @Nullable Restored restored;
    private @Nullable AppliedClock clock;
    private @Nullable String clockSummary;

    StatusDraft(Sandbox sandbox, Instant now) {
        this.previous = sandbox.readStatus();
        this.generation = sandbox.getMetadata().getGeneration();
        this.now = now;
        this.isLease = Leases.isLease(sandbox);
        ticket = previous.ticket();
        phase = Objects.requireNonNullElse(previous.phase(), Phase.PENDING);
        podName = previous.podName();
        podUid = previous.podUid();
        sandboxId = previous.sandboxId();
        podIP = previous.podIP();
        nodeName = previous.nodeName();
        starts = previous.starts();
        revision = previous.revision();
        templateRevision = previous.templateRevision();
        startingSince = previous.startingSince();
        readyAt = previous.readyAt();
        saving = previous.saving();
        savedSnapshot = previous.savedSnapshot();
        resumesSave = Boolean.TRUE.equals(previous.resumesSave());
        finishedAt = previous.finishedAt();
        exitCode = previous.exitCode();
        restored = previous.restored();
        clock = previous.clock();
        clockSummary = previous.clockSummary();
    }

    /** Takes over what the pod shows. A pod that the status has not seen before is a new start. */
    void follow(PodView pod) {
        if (!pod.uid().equals(podUid)) {
            release();
            beginStartByNow();
            starts++;
            podUid = pod.uid();
            sandboxId = null;
            ticket = null;
            revision = pod.revision();
            templateRevision = pod.templateRevision();
            if (resumesSave && !Objects.equals(pod.restoreFrom(), savedSnapshot)) {
                keepSave(null);
            }
        }
        // Until a container has run, the kubelet may try any number of sandboxes, and nothing is lost with them.
        if (sandboxId == null && pod.hasRun()) {
            sandboxId = pod.report().map(NodeReport::sandboxId).orElse(null);
        }
        podName = pod.name();
        podIP = pod.status().getPodIP();
        nodeName = pod.pod().getSpec().getNodeName();
        restoring = pod.isReadingSnapshot() ? pod.restoreFrom() : null;
        restored = restored == null ? Jumps.of(pod).orElse(null) : restored;
        pod.report().ifPresent(this::showClock);
        if (finishedAt == null) {
            Phase started = pod.report().filter(NodeReport::paused).isPresent() ? Phase.PAUSED : Phase.RUNNING;
            phase = pod.isPending() || !hasReport() || isThawing(pod) ? Phase.PENDING : started;
        }
    }

    /** Keeps a lease's rank among those of the same second. */
    void queue(@Nullable Long given) {
        ticket = ticket == null ? given : ticket;
    }

    /** Whether the pod is a member that was frozen in its pool, and that the node has yet to resume for this lease. */
    boolean isThawing(PodView pod) {
        return isLease && isStarting() && !pod.hasReached(RunState.RUNNING);
    }

    /** Ends the current start, for another. The pod's UID stays, to tell a pod on its way out from a new one. */
    void release() {
        forgetGuest();
        if (finishedAt != null) {
            // A Sandbox that runs again has its whole ttl again.
            readyAt = null;
        }
        podName = null;
        nodeName = null;
        finishedAt = null;
        exitCode = null;
        saving = null;
        restoring = null;
        startingSince = Objects.requireNonNullElse(startingSince, timestamp(now));
    }

    /** The time that the last pod may take to end does not count against the next. */
    void beginStartIn(Duration wait) {
        startingSince = timestamp(now.plus(wait));
    }

    void beginStartByNow() {
        if (startingSince != null && Instant.parse(startingSince).isAfter(now)) {
            beginStartIn(Duration.ZERO);
        }
    }

    /** Ends the current start, and waits for none. */
    void stop() {
        release();
        phase = Phase.STOPPED;
        startingSince = null;
    }

    /** Names the save that the stop waits for. */
    void saveTo(String name) {
        saving = name;
    }

    /** A start that the stop has interrupted gets its whole startTimeout again. */
    void callOffSave() {
        if (saving != null && isStarting()) {
            beginStartIn(Duration.ZERO);
        }
        saving = null;
    }

    /** Names the save that the next start restores. */
    void keepSave(@Nullable String name) {
        savedSnapshot = name;
        resumesSave = name != null;
    }

    /** Announces a restore that has no pod yet, or calls it off. */
    void restore(@Nullable String snapshot) {
        restoring = snapshot;
    }

    /** From here on the start can be paused, cannot time out, and is newer than its save. */
    void becomeReady() {
        startingSince = null;
        resumesSave = false;
        readyAt = Objects.requireNonNullElse(readyAt, timestamp(now));
    }

    /** Finishes without a pod. With no start to compare it to, this spec must not count as an edit afterwards. */
    void abandon(Phase outcome, Desired.Valid desired) {
        if (podName == null) {
            revision = desired.blueprint().revision();
        }
        abandon(outcome);
    }

    void abandon(Phase outcome) {
        finishedAt = null;
        release();
        finish(outcome, null);
    }

    /** Shows nothing of a guest that no longer runs, but leaves the start open. */
    void forgetGuest() {
        phase = Phase.PENDING;
        podIP = null;
        restored = null;
        clock = null;
        clockSummary = null;
    }

    void finish(Phase outcome, @Nullable Long code) {
        phase = outcome;
        exitCode = code;
        startingSince = null;
        saving = null;
        restoring = null;
        finishedAt = Objects.requireNonNullElse(finishedAt, timestamp(now));
    }

    /** Whether the kubelet has given the pod a new sandbox, which has another clock and none of the old files. */
    boolean hasLostSandbox(PodView pod) {
        return sandboxId != null
                && pod.report()
                        .filter(report -> !report.sandboxId().equals(sandboxId))
                        .isPresent();
    }

    boolean isFinished() {
        return finishedAt != null;
    }

    boolean isStarting() {
        return startingSince != null;
    }

    @Nullable
    String saving() {
        return saving;
    }

    /** The latest save, whether or not it will be restored. */
    @Nullable
    String savedSnapshot() {
        return savedSnapshot;
    }

    /** The save that the next start restores, or that this one is restoring. */
    @Nullable
    String saveToResume() {
        return resumesSave ? savedSnapshot : null;
    }

    Optional<Instant> startDeadline(Lifetimes lifetimes) {
        return after(startingSince, lifetimes.startTimeout());
    }

    Optional<Instant> expiry(Lifetimes lifetimes) {
        return after(readyAt, lifetimes.ttl());
    }

    Optional<Instant> deletion(Lifetimes lifetimes) {
        return after(finishedAt, lifetimes.deleteAfterFinished());
    }

    /** When to decide again even if nothing changes. */
    Optional<Instant> nextDeadline(Lifetimes lifetimes) {
        return finishedAt != null
                ? deletion(lifetimes)
                : Stream.of(startDeadline(lifetimes), expiry(lifetimes))
                        .flatMap(Optional::stream)
                        .min(Comparator.naturalOrder());
    }

    private static Optional<Instant> after(@Nullable String since, @Nullable Duration length) {
        return since == null || length == null
                ? Optional.empty()
                : Optional.of(Instant.parse(since).plus(length));
    }

    // Finer than a condition's time, or each lifetime would end up to a second early.
    private static String timestamp(Instant instant) {
        return instant.truncatedTo(ChronoUnit.MILLIS).toString();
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
                && (isLease || valid.blueprint().revision().equals(revision)));
    }

    SandboxStatus toStatus(Desired desired, @Nullable PodView pod, Verdict verdict, @Nullable Verdict clockMismatch) {
        Conditions conditions = new Conditions(previous.conditions(), generation, now).summarize(verdict);
        setClockApplied(conditions, clockMismatch);
        setPaused(conditions, verdict);
        setUpToDate(conditions, desired);
        String expiresAt = desired instanceof Desired.Valid valid && previous.finishedAt() == null
                ? expiry(valid.lifetimes()).map(StatusDraft::timestamp).orElse(null)
                : previous.expiresAt();
        return new SandboxStatus(
                phase,
                podName,
                podUid,
                sandboxId,
                podIP,
                nodeName,
                ticket,
                starts,
                revision,
                templateRevision,
                startingSince,
                readyAt,
                null,
                readyAt == null ? null : expiresAt,
                finishedAt,
                exitCode,
                saving,
                savedSnapshot,
                resumesSave ? true : null,
                restoring,
                restored,
                clock,
                clockSummary,
                AppliedClock.lag(clock == null ? null : clock.frozenSeconds()).orElse(null),
                desired instanceof Desired.Valid valid && hasStarted() && isBehind(desired)
                        ? WaitingEdits.summary(valid.blueprint(), pod, now)
                        : null,
                null,
                generation,
                conditions.toList());
    }

    private boolean hasStarted() {
        return podName != null || finishedAt != null;
    }

    private void showClock(NodeReport report) {
        clock = report.clock();
        clockSummary = AppliedClock.summary(clock);
    }

    private void setClockApplied(Conditions conditions, @Nullable Verdict mismatch) {
        if (mismatch != null) {
            conditions.set(Conditions.CLOCK_APPLIED, false, mismatch.reason().text(), mismatch.message());
        } else if (!hasReport()) {
            conditions.set(Conditions.CLOCK_APPLIED, false, "NotReported", "No node has reported a clock");
        } else if (clock == null) {
            conditions.set(Conditions.CLOCK_APPLIED, true, "NodeTime", "The guest has the node's time");
        } else {
            conditions.set(Conditions.CLOCK_APPLIED, true, "Applied", "The node has applied .status.clock");
        }
    }

    private void setPaused(Conditions conditions, Verdict verdict) {
        if (phase == Phase.PAUSED) {
            boolean frozen = clock != null && clock.frozenAt() != null;
            conditions.set(
                    Conditions.PAUSED,
                    true,
                    frozen ? "Frozen" : "ClockRunning",
                    frozen ? "The guest's time stands at .status.clock.frozenAt" : "The guest's time runs on");
        } else if (verdict.reason() == Reason.PAUSE_REFUSED || verdict.reason() == Reason.PAUSING) {
            conditions.set(Conditions.PAUSED, false, verdict.reason().text(), verdict.message());
        } else {
            conditions.set(Conditions.PAUSED, false, "NotPaused", "");
        }
    }

    private void setUpToDate(Conditions conditions, Desired desired) {
        if (desired instanceof Desired.Invalid) {
            conditions.set(Conditions.UP_TO_DATE, false, "InvalidSpec", "The spec cannot be applied");
        } else if (!hasStarted()) {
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
