package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that the controller remembers of a Sandbox: its stage, and what outlasts a stage. {@link StoredState} keeps it in
 * the status.
 *
 * @param readyAt the first readiness, with which the ttl begins
 */
record SandboxState(
        Stage stage,
        Guest guest,
        Start start,
        Save save,
        @Nullable Instant readyAt) {
    /**
     * The latest start. It stays when its pod is released, to tell a pod on its way out from a new one.
     *
     * @param number how many pods the Sandbox has had
     */
    record Start(
            long number,
            @Nullable String podUid,
            @Nullable String sandboxId,
            @Nullable String revision,
            @Nullable String templateRevision) {}

    /** The latest save. It resumes from the stop until a start has restored it and become ready. */
    record Save(@Nullable String name, boolean resumes) {
        static Save toResume(@Nullable String name) {
            return new Save(name, name != null);
        }
    }

    /** The next state, what to tell of it, and the step that goes with it. */
    record Transition(SandboxState state, Verdict verdict, Decision.Step step) {}

    /** Changes the stage, and keeps the pod. */
    SandboxState to(Stage next) {
        return new SandboxState(next, guest, start, save, readyAt);
    }

    /** Changes the stage, and lets go of the pod. A finished Sandbox that runs again has its whole ttl again. */
    SandboxState releasedTo(Stage next) {
        boolean runsAgain = isFinished() && !(next instanceof Stage.Finished);
        return new SandboxState(next, Guest.NONE, start, save, runsAgain ? null : readyAt);
    }

    SandboxState stopped() {
        return releasedTo(new Stage.Stopped());
    }

    SandboxState with(Guest shown) {
        return new SandboxState(stage, shown, start, save, readyAt);
    }

    SandboxState with(Save kept) {
        return new SandboxState(stage, guest, start, kept, readyAt);
    }

    /** With no start to compare it to, the spec with which a Sandbox has finished must not count as an edit. */
    SandboxState atRevision(String revision) {
        Start same = new Start(start.number, start.podUid, start.sandboxId, revision, start.templateRevision);
        return new SandboxState(stage, guest, same, save, readyAt);
    }

    /** Takes over what the pod shows. A pod that has not been seen before is a new start. */
    SandboxState following(PodView pod, Desired desired, Instant now) {
        // Until a container has run, the kubelet may try any number of sandboxes, and nothing is lost with them.
        String sandboxId =
                pod.hasRun() ? pod.report().map(NodeReport::sandboxId).orElse(null) : null;
        boolean isNew = !isOf(pod);
        String revision = isNew ? pod.revision() : start.revision;
        ClockEdits clock = isFinished() ? null : desired.clockOf(pod).orElse(null);
        boolean awaitsClock = clock != null && clock.obstacle().isPresent();
        Start seen = new Start(
                isNew ? start.number + 1 : start.number,
                pod.uid(),
                isNew || start.sandboxId == null ? sandboxId : start.sandboxId,
                clock == null ? revision : clock.revision(revision, now),
                isNew ? pod.templateRevision() : start.templateRevision);
        boolean skipsSave = isNew && save.resumes && !Objects.equals(pod.restoreFrom(), save.name);
        Stage next = isNew ? new Stage.Starting(startBegunBy(now)) : stage;
        // A member is not the lease's until the node has resumed it, and has given it the lease's clock.
        boolean thawing =
                desired.isLease() && next.since() != null && (awaitsClock || !pod.hasReached(RunState.RUNNING));
        Guest shown =
                (isNew ? Guest.NONE : guest).following(pod, thawing, awaitsClock ? null : desired.requestOf(seen));
        SandboxState state = new SandboxState(next, shown, seen, skipsSave ? Save.toResume(null) : save, readyAt);
        boolean ready = (pod.isReady() || pod.hasSucceeded()) && !pod.isPending() && !pod.isTerminating();
        return ready && !thawing && shown.clockProblem().isEmpty() ? state.ready(now) : state;
    }

    /** From here on the start can be paused, cannot time out, and is newer than its save. */
    private SandboxState ready(Instant now) {
        Stage next = stage instanceof Stage.Saving saving
                ? new Stage.Saving(null, saving.save())
                : isFinished() ? stage : new Stage.Live();
        return new SandboxState(next, guest, start, new Save(save.name, false), readyAt == null ? now : readyAt);
    }

    /** The beginning of the present start, which lies ahead only while the last pod takes its time to end. */
    Instant startBegunBy(Instant now) {
        Instant since = stage.since();
        return since == null || since.isAfter(now) ? now : since;
    }

    boolean isOf(PodView pod) {
        return pod.uid().equals(start.podUid);
    }

    Phase phase() {
        if (stage instanceof Stage.Finished finished) {
            return finished.outcome();
        }
        return stage instanceof Stage.Stopped ? Phase.STOPPED : guest.phase();
    }

    boolean hasStarted() {
        return guest.podName() != null || isFinished();
    }

    /** Whether a start has yet to become ready, with or without a pod, and also during a save. */
    boolean isStarting() {
        return stage.since() != null;
    }

    boolean isFinished() {
        return stage instanceof Stage.Finished;
    }

    /** Whether the kubelet has given the pod a new sandbox, which has another clock and none of the old files. */
    boolean hasLostSandbox(PodView pod) {
        Optional<String> reported = pod.report().map(NodeReport::sandboxId);
        return start.sandboxId != null && !start.sandboxId.equals(reported.orElse(start.sandboxId));
    }

    /** The save that the next start restores, or that this one is restoring. */
    @Nullable
    String saveToResume() {
        return save.resumes ? save.name : null;
    }

    /** The save that a stop waits for. */
    @Nullable
    String saving() {
        return stage instanceof Stage.Saving saving ? saving.save() : null;
    }

    Transition rest(Verdict verdict) {
        return new Transition(this, verdict, new Decision.Rest());
    }

    Transition take(Decision.Step step, Verdict verdict) {
        return new Transition(this, verdict, step);
    }
}
