package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.pod.CpuNeeds;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.sandbox.SandboxState.Transition;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Sandbox's state machine. From the spec, the last {@link Stage} and what was observed, it decides the next stage and
 * one step. It calls nothing. {@link Starts}, {@link Pauses} and {@link Stops} have the details of those transitions.
 *
 * <p>A start lasts from the creation of a pod until the state releases it. A pod that goes before then is lost; one that
 * is still there afterwards is deleted.
 */
final class SandboxLifecycle {
    private static final String RUN_AGAIN =
            "; to run it again, create the Sandbox anew, or edit it with updatePolicy: Recreate";
    private static final Verdict RESTART = Reason.RESTARTING.because("The spec was edited; replacing the pod");
    private static final Verdict EXPIRY = Reason.EXPIRED.because("The ttl has run out");

    private final Sandbox sandbox;
    private final Desired desired;
    private final Observed observed;
    private final Instant now;
    private final SandboxState previous;
    private final @Nullable Renewal renewal;
    private final Stops stops;
    private final String runAgain;

    private SandboxLifecycle(Sandbox sandbox, Observed observed, Instant now) {
        this.sandbox = sandbox;
        this.desired = Desired.of(sandbox, now);
        this.observed = observed;
        this.now = now;
        this.previous = StoredState.read(sandbox);
        this.renewal = Lifetimes.renewal(sandbox, sandbox.readStatus().renewal(), now);
        this.stops = new Stops(sandbox, observed);
        this.runAgain = desired.isLease()
                ? Leases.RUN_AGAIN
                : Stops.wayToResumeAgain(previous).orElse(RUN_AGAIN);
    }

    static Decision decide(Sandbox sandbox, Observed observed, Instant now) {
        return new SandboxLifecycle(sandbox, observed, now).decide();
    }

    private Decision decide() {
        PodView pod = observed.podOf(sandbox).orElse(null);
        // The save of a pod that is lost is the only copy, so that stop is finished before the next start.
        boolean isLost =
                pod == null || (previous.isOf(pod) && loss(previous, pod).isPresent());
        boolean finishesStop = isLost && !desired.stops() && stops.isSavedOrSaving(previous);
        SandboxState state = finishesStop ? previous : Stops.callOffUnwanted(previous, desired, now);
        Transition next = withinLifetimes(transition(state, pod), pod);
        Optional<Decision.Step> sweep = next.step() instanceof Decision.Rest ? sweep(next.state()) : Optional.empty();
        if (observed.refusal() != null && (next.step() instanceof Decision.Create || isUp(next))) {
            next = backOff(next.state(), observed.refusal());
        }
        SandboxStatus status = StoredState.write(sandbox, desired, next, renewal, pod, now);
        boolean isBrief = (next.step() instanceof Decision.AskNode || next.step() instanceof Decision.EditClock)
                && previous.stage() instanceof Stage.Live
                && previous.equals(next.state())
                && Objects.equals(renewal, sandbox.readStatus().renewal())
                && sandbox.readStatus().observedGeneration() < status.observedGeneration();
        return new Decision(
                status,
                next.verdict(),
                sweep.orElse(next.step()),
                desired.portsWith(Optional.ofNullable(pod)).orElse(null),
                deadline(next.state()),
                isBrief);
    }

    /** A Service or a NetworkPolicy that is refused holds up nothing else, and is told when all else is well. */
    private static boolean isUp(Transition next) {
        return next.verdict().reason() == Reason.RUNNING || next.verdict().reason() == Reason.PAUSED;
    }

    private Optional<Decision.Step> sweep(SandboxState state) {
        return stops.sweep(state).or(() -> new Forks(sandbox, observed).sweep(state));
    }

    private Transition transition(SandboxState state, @Nullable PodView pod) {
        if (state.stage() instanceof Stage.Finished finished) {
            return whenFinished(state, finished, pod);
        }
        boolean hasNoPod = state.stage() instanceof Stage.Waiting || state.stage() instanceof Stage.Stopped;
        if (pod == null) {
            return hasNoPod ? withoutPod(state) : lost(state, null, "The pod is gone");
        }
        if (hasNoPod && state.isOf(pod)) {
            return leaving(state, pod);
        }
        SandboxState seen = state.following(pod, desired, now);
        return misplaced(seen, pod)
                .or(() -> failedRestore(seen, pod))
                .or(() -> loss(seen, pod).map(cause -> lost(seen, pod, cause)))
                .orElseGet(() -> withPod(seen, pod));
    }

    private Transition withoutPod(SandboxState state) {
        Long ticket = state.stage() instanceof Stage.Waiting waiting ? waiting.ticket() : null;
        if (!(desired instanceof Desired.Valid valid)) {
            Stage idle = new Stage.Waiting(state.stage().since(), ticket, null, null);
            return (state.stage() instanceof Stage.Stopped ? state : state.to(idle)).rest(specProblem());
        }
        if (valid.stops()) {
            return stops.stopped(state, valid);
        }
        LeaseBinder.Waiting queued = observed.queued();
        Long rank = ticket == null && queued != null ? Long.valueOf(queued.ticket()) : ticket;
        SandboxState waiting = state.to(new Stage.Waiting(state.startBegunBy(now), rank, null, null));
        if (valid.isLease()) {
            // The pool wakes a lease that waits. Only a claim that has failed needs a timer.
            return queued == null || queued.claimFailed()
                    ? waiting.take(new Decision.Claim(), Reason.STARTING.because("Claiming a member"))
                    : waiting.rest(queued.verdict());
        }
        if (observed.pod() != null) {
            String taken = "The pod " + observed.pod().name()
                    + " exists and is not this Sandbox's; delete that pod, or give the Sandbox another name";
            return backOff(waiting, Reason.NAME_TAKEN.because(taken));
        }
        return new Starts(sandbox, observed, valid).begin(waiting, stops);
    }

    /** The released pod still holds the name. */
    private Transition leaving(SandboxState state, PodView pod) {
        if (desired.stops()) {
            return removing(state.stopped(), pod, Stops.RELEASING);
        }
        Verdict cause = state.stage() instanceof Stage.Waiting waiting ? waiting.cause() : null;
        boolean resumes = desired instanceof Desired.Valid && !state.isStarting();
        Verdict verdict = desired.problem().orElse(Objects.requireNonNullElse(cause, RESTART));
        return removing(resumes ? state.to(new Stage.Waiting(now, null, null, cause)) : state, pod, verdict);
    }

    private Transition withPod(SandboxState state, PodView pod) {
        if (!desired.stops() && shouldRestart(state, !pod.hasRun())) {
            return replace(state, pod, RESTART);
        }
        if (pod.hasFailed()) {
            Verdict cause = PodDiagnosis.ofFailure(pod).and(runAgain);
            Long code = pod.failedExitCode().orElse(null);
            return state.to(new Stage.Finished(Phase.FAILED, now, code, cause, false))
                    .rest(cause);
        }
        if (pod.hasSucceeded()) {
            return completed(state.to(new Stage.Finished(Phase.COMPLETED, now, 0L, null, false)));
        }
        if (!(desired instanceof Desired.Valid valid)) {
            return state.rest(specProblem());
        }
        if (valid.stops()) {
            return stops.stop(state, valid, pod);
        }
        ClockEdits clock = new ClockEdits(valid, pod);
        return clock.edit(state).orElseGet(() -> runOrPause(state, valid, pod, clock));
    }

    /** Steps wait for a pod that runs, and at first for one that is ready. */
    private Transition runOrPause(SandboxState state, Desired.Valid valid, PodView pod, ClockEdits clock) {
        if (valid.state() == State.PAUSED && !state.isStarting()) {
            Transition next = Pauses.pause(state, pod);
            return next.verdict().reason() == Reason.PAUSED
                    ? clock.obstacle().map(state::rest).orElse(next)
                    : next;
        }
        Optional<Verdict> clockProblem = state.guest()
                .clockProblem()
                .or(clock::obstacle)
                .or(() -> clock.progress(state.guest().clock()).filter(any -> !state.isStarting()));
        return Pauses.run(state, pod, PodDiagnosis.ofHealth(pod, observed.context(), clockProblem));
    }

    /** Nothing is lost with such a pod, so {@code onPodLost} has no say. */
    private Optional<Transition> misplaced(SandboxState state, PodView pod) {
        return CpuNeeds.misplacement(pod, observed.context().nodes())
                .filter(any -> state.isStarting() && !pod.isTerminating() && desired instanceof Desired.Valid)
                .map(cause -> replace(state, pod, Reason.REPLACING_POD.because(cause + "; replacing the pod")));
    }

    private Optional<Transition> failedRestore(SandboxState state, PodView pod) {
        return PodDiagnosis.ofFailedRestore(pod)
                .map(cause -> cause.and(runAgain))
                .map(cause -> removing(failed(state, cause, false), pod, cause));
    }

    private static Optional<String> loss(SandboxState state, PodView pod) {
        if (pod.isTerminating()) {
            return Optional.of("The pod was deleted");
        }
        return state.hasLostSandbox(pod) ? Optional.of(PodDiagnosis.ofLostSandbox(pod)) : pod.accident();
    }

    private Transition lost(SandboxState state, @Nullable PodView pod, String how) {
        if (!(desired instanceof Desired.Valid valid)) {
            // The policy is in the spec, so the loss waits for the edit that fixes it.
            return state.with(state.guest().lost()).rest(specProblem());
        }
        if (valid.stops() || state.saving() != null) {
            Optional<Transition> stop = stops.awaitLastCapture(state)
                    .or(() -> stops.rescue(state, valid, pod).map(stopped -> removing(stopped, pod, Stops.RELEASING)));
            if (stop.isPresent()) {
                return stop.get();
            }
        }
        if (valid.failsOnPodLoss()) {
            Verdict cause =
                    Reason.POD_LOST.because(how + (valid.isLease() ? "" : ", and onPodLost is Fail") + runAgain);
            return failed(state, cause, true).rest(cause);
        }
        String then = valid.stops() ? " before it was saved" : "; starting anew once it has gone";
        return replace(state, pod, Reason.REPLACING_POD.because(how + then));
    }

    /** An outcome stands, whatever becomes of the pod. */
    private Transition whenFinished(SandboxState state, Stage.Finished finished, @Nullable PodView pod) {
        if (shouldRestart(state, false)) {
            return replace(state, pod, RESTART);
        }
        if (finished.outcome() == Phase.FAILED && state.saveToResume() != null && desired.stops()) {
            return pod == null ? withoutPod(state.stopped()) : leaving(state.stopped(), pod);
        }
        Verdict outcome = finished.outcome() == Phase.EXPIRED
                ? desired.problem().orElse(EXPIRY)
                : Objects.requireNonNullElse(
                        finished.cause(), Reason.POD_FAILED.because("The Sandbox has failed" + runAgain));
        if (pod == null) {
            return finished.outcome() == Phase.COMPLETED ? completed(state) : state.rest(outcome);
        }
        if (state.guest().podName() == null) {
            // A lost pod that has ended stays for its logs.
            return finished.podLost() && pod.hasFailed() ? state.rest(outcome) : removing(state, pod, outcome);
        }
        SandboxState seen = state.following(pod, desired, now);
        if (finished.outcome() == Phase.COMPLETED) {
            return completed(seen);
        }
        // The kubelet may tell of a failed container before it knows of the lack of memory, or the agent of the
        // restore.
        Verdict cause = PodDiagnosis.ofOutOfMemory(pod)
                .map(verdict -> verdict.and(runAgain))
                .orElse(outcome);
        Stage failed = new Stage.Finished(finished.outcome(), finished.at(), finished.exitCode(), cause, false);
        return failedRestore(seen, pod).orElseGet(() -> seen.to(failed).rest(cause));
    }

    private Transition completed(SandboxState state) {
        return state.rest(desired.problem()
                .or(state.guest()::clockProblem)
                .orElse(Reason.COMPLETED.because("All containers have exited with 0")));
    }

    /** Comes last, so that what the pod has achieved while no controller was looking counts first. */
    private Transition withinLifetimes(Transition next, @Nullable PodView pod) {
        SandboxState state = next.state();
        if (!(desired instanceof Desired.Valid valid) || !Lifetimes.isOver(deadline(state), now)) {
            return next;
        }
        if (state.isFinished()) {
            return state.take(new Decision.DeleteSandbox(), next.verdict());
        }
        Decision.Step removal = pod == null ? new Decision.Rest() : removal(state, pod);
        SandboxState ending =
                state.guest().podName() == null ? state.atRevision(valid.plan().revision()) : state;
        if (Lifetimes.isOver(Lifetimes.expiry(state.readyAt(), renewal, valid.ttl()), now)) {
            return ending.releasedTo(new Stage.Finished(Phase.EXPIRED, now, null, null, false))
                    .take(removal, EXPIRY);
        }
        Verdict cause = Reason.START_TIMEOUT.because("The sandbox was not ready within its startTimeout ("
                + next.verdict().message() + ")" + runAgain);
        return failed(ending, cause, false).take(removal, cause);
    }

    /** When to decide again even if nothing changes. A Sandbox that is asked to stop no longer waits for its start. */
    private @Nullable Instant deadline(SandboxState state) {
        if (!(desired instanceof Desired.Valid valid)) {
            return null;
        }
        if (state.stage() instanceof Stage.Finished finished) {
            return Lifetimes.after(finished.at(), valid.deleteAfterFinished());
        }
        Duration timeout = valid.stops() || state.saving() != null ? null : valid.startTimeout();
        return Lifetimes.earliest(Stream.of(
                Lifetimes.after(state.stage().since(), timeout),
                Lifetimes.expiry(state.readyAt(), renewal, valid.ttl())));
    }

    private SandboxState failed(SandboxState state, Verdict cause, boolean podLost) {
        return state.releasedTo(new Stage.Finished(Phase.FAILED, now, null, cause, podLost));
    }

    private boolean shouldRestart(SandboxState state, boolean nothingToLose) {
        return desired instanceof Desired.Valid valid
                && !valid.describes(state.start())
                && (nothingToLose || valid.recreates());
    }

    /**
     * Pods that are lost one after another before any is ready share one startTimeout. Otherwise, the time that the last
     * pod may take to end does not count against the next.
     */
    private Transition replace(SandboxState state, @Nullable PodView pod, Verdict cause) {
        Instant since = state.isStarting() && !cause.equals(RESTART)
                ? state.stage().since()
                : now.plus(pod == null ? Duration.ZERO : pod.gracePeriod());
        return removing(state.releasedTo(new Stage.Waiting(since, null, null, cause)), pod, cause);
    }

    private Transition removing(SandboxState state, @Nullable PodView pod, Verdict verdict) {
        return state.take(pod == null ? new Decision.Retry(Duration.ZERO) : removal(state, pod), verdict);
    }

    private Decision.Step removal(SandboxState state, PodView pod) {
        if (pod.isTerminating()) {
            return new Decision.Rest();
        }
        // A node that turns every pod away, or a guest that always crashes, would otherwise get new ones in a tight
        // loop.
        Duration minimumLife =
                Decision.MIN_RETRY.multipliedBy(1L << Math.min(state.start().number(), 8));
        Instant due = pod.createdAt().plus(minimumLife);
        boolean tooSoon = !state.isFinished() && loss(state, pod).isPresent() && due.isAfter(now);
        return tooSoon ? new Decision.Retry(Duration.between(now, due)) : new Decision.DeletePod(pod);
    }

    private Transition backOff(SandboxState state, Verdict refusal) {
        Instant since = Lifetimes.instant(StoredState.lifecycleOf(sandbox).refusedSince());
        return state.take(new Decision.BackOff(since == null ? now : since), refusal);
    }

    private Verdict specProblem() {
        return desired.problem().orElseThrow();
    }
}
