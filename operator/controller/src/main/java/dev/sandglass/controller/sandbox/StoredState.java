package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.sandbox.LifecycleStatus;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.WaitingEdits;
import dev.sandglass.controller.sandbox.SandboxState.Transition;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Container;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a {@link SandboxState} from a status and writes it to one. */
final class StoredState {
    private StoredState() {}

    static SandboxState read(Sandbox sandbox) {
        SandboxStatus status = sandbox.readStatus();
        LifecycleStatus lifecycle = lifecycleOf(sandbox);
        Guest guest = new Guest(
                Objects.requireNonNullElse(status.phase(), Phase.PENDING),
                status.podName(),
                status.podIP(),
                status.nodeName(),
                null, // Only a pod that is there can be reading a snapshot.
                status.restored(),
                status.clock(),
                status.clockSummary(),
                lifecycle.clockMismatch());
        return new SandboxState(
                stageOf(status, guest.phase(), lifecycle),
                status.podName() == null ? Guest.NONE : guest,
                new SandboxState.Start(
                        status.starts(),
                        status.podUid(),
                        status.sandboxId(),
                        status.revision(),
                        status.templateRevision()),
                new SandboxState.Save(status.savedSnapshot(), Boolean.TRUE.equals(status.resumesSave())),
                Lifetimes.instant(status.readyAt()));
    }

    private static Stage stageOf(SandboxStatus status, Phase phase, LifecycleStatus lifecycle) {
        Instant since = Lifetimes.instant(status.startingSince());
        Verdict cause = Verdict.of(lifecycle.cause()).orElse(null);
        if (status.finishedAt() != null) {
            return new Stage.Finished(
                    phase, Instant.parse(status.finishedAt()), status.exitCode(), cause, lifecycle.podLost());
        }
        if (status.podName() == null) {
            return phase == Phase.STOPPED
                    ? new Stage.Stopped()
                    : new Stage.Waiting(since, status.ticket(), status.restoring(), cause);
        }
        if (status.saving() != null) {
            return new Stage.Saving(since, status.saving());
        }
        return since == null ? new Stage.Live() : new Stage.Starting(since);
    }

    /** The first release wrote none, and kept these facts in its conditions. */
    static LifecycleStatus lifecycleOf(Sandbox sandbox) {
        SandboxStatus status = sandbox.readStatus();
        if (status.lifecycle() != null) {
            return status.lifecycle();
        }
        Optional<Verdict> told = Verdict.in(status.conditions());
        Reason reason = told.map(Verdict::reason).orElse(null);
        boolean isCause = status.phase() == Phase.FAILED || reason == Reason.REPLACING_POD;
        return new LifecycleStatus(
                told.filter(any -> isCause).map(Verdict::toCause).orElse(null),
                reason == Reason.POD_LOST,
                Verdict.in(status.conditions(), Conditions.CLOCK_APPLIED).isPresent(),
                null,
                null);
    }

    /** Ready itself waits for the kubelet, since scripts go on from there to the pod's logs, address and ports. */
    private static boolean takesCommands(Desired.@Nullable Valid desired, Transition next, @Nullable PodView pod) {
        SandboxState state = next.state();
        if (desired == null || pod == null || !state.isOf(pod) || !pod.runsUnseen()) {
            return false;
        }
        ClockEdits clock = new ClockEdits(desired, pod);
        return desired.state() == State.RUNNING
                && state.stage() instanceof Stage.Starting
                && next.step() instanceof Decision.Rest
                && next.verdict().reason() == Reason.STARTING
                && state.guest().clockProblem().isEmpty()
                && clock.obstacle().isEmpty()
                && clock.progress(state.guest().clock()).isEmpty();
    }

    static SandboxStatus write(
            Sandbox sandbox,
            Desired desired,
            Transition next,
            @Nullable Renewal renewal,
            @Nullable PodView pod,
            Instant now) {
        SandboxState state = next.state();
        Guest guest = state.guest();
        Stage.Waiting waiting = state.stage() instanceof Stage.Waiting stage ? stage : null;
        Stage.Finished finished = state.stage() instanceof Stage.Finished stage ? stage : null;
        Verdict cause = finished != null ? finished.cause() : waiting != null ? waiting.cause() : null;
        SandboxStatus previous = sandbox.readStatus();
        Desired.Valid valid = desired instanceof Desired.Valid spec ? spec : null;
        String expiresAt = valid == null || previous.finishedAt() != null
                ? previous.expiresAt()
                : Lifetimes.timestamp(Lifetimes.expiry(state.readyAt(), renewal, valid.ttl()));
        return new SandboxStatus(
                state.phase(),
                guest.podName(),
                guest.podName() != null && pod != null && state.isOf(pod)
                        ? pod.onlyContainer().map(Container::getName).orElse(null)
                        : null,
                state.start().podUid(),
                state.start().sandboxId(),
                guest.podIP(),
                guest.nodeName(),
                waiting == null ? null : waiting.ticket(),
                state.start().number(),
                state.start().revision(),
                state.start().templateRevision(),
                Lifetimes.timestamp(state.stage().since()),
                takesCommands(valid, next, pod) ? true : null,
                Lifetimes.timestamp(state.readyAt()),
                renewal,
                state.readyAt() == null ? null : expiresAt,
                finished == null ? null : Lifetimes.timestamp(finished.at()),
                finished == null ? null : finished.exitCode(),
                state.saving(),
                state.save().name(),
                state.save().resumes() ? true : null,
                waiting != null ? waiting.restoring() : finished == null ? guest.restoring() : null,
                guest.restored(),
                guest.clock(),
                guest.clockSummary(),
                AppliedClock.lag(guest.clock() == null ? null : guest.clock().frozenSeconds())
                        .orElse(null),
                valid != null && state.hasStarted() && !valid.describes(state.start())
                        ? WaitingEdits.summary(valid.plan(), pod, now)
                        : null,
                new LifecycleStatus(
                        cause == null ? null : cause.toCause(),
                        finished != null && finished.podLost(),
                        guest.clockMismatch(),
                        next.step() instanceof Decision.BackOff backOff ? Lifetimes.timestamp(backOff.since()) : null,
                        valid == null ? lifecycleOf(sandbox).usedSaveOnce() : valid.usedSaveOnce()),
                sandbox.generation(),
                SandboxConditions.of(sandbox, desired, next, now));
    }
}
