package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.PodLostPolicy;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.sandbox.UpdatePolicy;
import dev.sandglass.controller.pod.CpuNeeds;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a Sandbox, from its spec, its last status and what was observed. It calls nothing.
 *
 * <p>A start lasts from the creation of a pod until the status releases it by dropping {@code podName}. A pod that goes
 * before then is lost; one that is still there afterwards is deleted.
 */
final class SandboxLifecycle {
    private static final Duration MIN_RETRY = Duration.ofSeconds(1);
    private static final Duration MAX_RETRY = Duration.ofMinutes(1);
    private static final String RUN_AGAIN =
            "; to run it again, create the Sandbox anew, or edit it with updatePolicy: Recreate";
    private static final Verdict RESTART = Reason.RESTARTING.because("The spec was edited; replacing the pod");
    private static final Verdict EXPIRY = Reason.EXPIRED.because("The ttl has run out");

    private final Sandbox sandbox;
    private final SandboxStatus previous;
    private final Desired desired;
    private final Observed observed;
    private final Instant now;
    private final StatusDraft status;
    private final Saves saves;
    private final ClockCheck clock;
    private final boolean isLease;
    private final String runAgain;

    private SandboxLifecycle(Sandbox sandbox, Observed observed, Instant now) {
        this.sandbox = sandbox;
        this.previous = sandbox.readStatus();
        this.desired = Desired.of(sandbox, now);
        this.observed = observed;
        this.now = now;
        this.status = new StatusDraft(sandbox, now);
        this.saves = new Saves(sandbox, observed, status);
        this.clock = new ClockCheck(sandbox, desired, observed, status);
        this.isLease = Leases.isLease(sandbox);
        this.runAgain = isLease ? Leases.RUN_AGAIN : saves.wayToResumeAgain().orElse(RUN_AGAIN);
    }

    static Decision decide(Sandbox sandbox, Observed observed, Instant now) {
        return new SandboxLifecycle(sandbox, observed, now).decide();
    }

    private Decision decide() {
        PodView pod = observed.pod() != null && observed.pod().belongsTo(sandbox) ? observed.pod() : null;
        if (desired instanceof Desired.Valid valid
                && (valid.state() != State.STOPPED || valid.saveOnStop() == SaveOnStop.NONE)) {
            status.callOffSave();
        }
        Move move = previous.finishedAt() != null ? finished(pod) : unfinished(pod);
        Instant deadline = null;
        if (desired instanceof Desired.Valid valid) {
            Lifetimes lifetimes = valid.lifetimes().in(valid.state());
            move = withinLifetimes(valid, lifetimes, pod, move);
            deadline = status.nextDeadline(lifetimes).orElse(null);
        }
        Decision.Step step = move.step() instanceof Decision.Rest ? saves.sweep() : move.step();
        SandboxStatus next =
                status.toStatus(desired, pod, move.verdict(), clock.mismatch().orElse(null));
        return new Decision(next, move.verdict(), step, deadline);
    }

    private Move unfinished(@Nullable PodView pod) {
        if (previous.podName() == null && (pod == null || pod.uid().equals(previous.podUid()))) {
            return pod == null ? start() : leaving(pod);
        }
        if (pod == null) {
            return lost(null, "The pod is gone");
        }
        follow(pod);
        return misplaced(pod)
                .or(() -> failedRestore(pod))
                .or(() -> loss(pod).map(cause -> lost(pod, cause)))
                .orElseGet(() -> started(pod));
    }

    private void follow(PodView pod) {
        status.follow(pod);
        if ((pod.isReady() || pod.hasSucceeded())
                && !pod.isPending()
                && !pod.isTerminating()
                && !status.isThawing(pod)
                && clock.problem().isEmpty()) {
            status.becomeReady();
        }
    }

    /** Nothing is lost with such a pod, so {@code onPodLost} has no say. */
    private Optional<Move> misplaced(PodView pod) {
        if (!status.isStarting() || pod.isTerminating() || !(desired instanceof Desired.Valid)) {
            return Optional.empty();
        }
        return CpuNeeds.misplacement(pod, observed.surroundings().nodes())
                .map(cause -> release(pod, Reason.REPLACING_POD.because(cause + "; replacing the pod")));
    }

    private Optional<String> loss(PodView pod) {
        return pod.isTerminating() ? Optional.of("The pod was deleted") : accident(pod);
    }

    private Optional<String> accident(PodView pod) {
        if (status.hasLostSandbox(pod)) {
            return Optional.of(PodDiagnosis.ofLostSandbox(pod));
        }
        return pod.accident();
    }

    private Move start() {
        if (!(desired instanceof Desired.Valid valid)) {
            status.restore(null);
            return Move.rest(specProblem().orElseThrow());
        }
        if (valid.state() == State.STOPPED) {
            return saves.stopped(valid);
        }
        status.release();
        status.beginStartByNow();
        if (isLease) {
            return claim();
        }
        if (observed.pod() != null) {
            return retry(Reason.NAME_TAKEN.because("The pod " + observed.pod().name()
                    + " exists and is not this Sandbox's; delete that pod, or give the Sandbox another name"));
        }
        return unlessRefused(new Origins(sandbox, observed, status).start(valid, saves));
    }

    /** The pool wakes a lease that waits. Only a claim that has failed needs a timer. */
    private Move claim() {
        Verdict wait = observed.refusal();
        if (wait == null) {
            return new Move(Reason.STARTING.because("Claiming a member"), new Decision.Claim());
        }
        status.queue(observed.ticket());
        return wait.reason() == Reason.POD_REFUSED ? retry(wait) : Move.rest(wait);
    }

    private Move started(PodView pod) {
        boolean stops = desired instanceof Desired.Valid valid && valid.state() == State.STOPPED;
        if (!stops && shouldRestart(!pod.hasRun())) {
            return restart(pod);
        }
        if (pod.hasFailed()) {
            status.finish(Phase.FAILED, pod.failedExitCode().orElse(null));
            return Move.rest(outOfMemory(pod)
                    .orElseGet(() -> Reason.POD_FAILED.because(PodDiagnosis.ofFailure(pod) + runAgain)));
        }
        if (pod.hasSucceeded()) {
            status.finish(Phase.COMPLETED, 0L);
            return Move.rest(completion());
        }
        if (!(desired instanceof Desired.Valid valid)) {
            return Move.rest(specProblem().orElseThrow());
        }
        Verdict health = PodDiagnosis.ofTrouble(pod, observed.surroundings()).orElseGet(() -> readiness(pod));
        return switch (valid.state()) {
            case RUNNING -> Pauses.run(pod, health);
            case PAUSED -> status.isStarting() ? Pauses.run(pod, health) : Pauses.pause(pod);
            case STOPPED -> unlessRefused(saves.stop(valid, pod));
        };
    }

    private Optional<Verdict> outOfMemory(PodView pod) {
        return PodDiagnosis.ofOutOfMemory(pod).map(cause -> cause.reason().because(cause.message() + runAgain));
    }

    private Move unlessRefused(Move move) {
        return move.step() instanceof Decision.Create && observed.refusal() != null ? retry(observed.refusal()) : move;
    }

    private Optional<Move> failedRestore(PodView pod) {
        return pod.restoreFailure().map(failure -> {
            Verdict cause = Verdict.of(failure, Reason.RESTORE_FAILED);
            status.abandon(Phase.FAILED);
            return new Move(
                    cause.reason()
                            .because("The snapshot " + pod.restoreFrom() + " cannot be restored: " + cause.message()
                                    + runAgain),
                    remove(pod));
        });
    }

    /** Comes last, so that what the pod has achieved while no controller was looking counts first. */
    private Move withinLifetimes(Desired.Valid valid, Lifetimes lifetimes, @Nullable PodView pod, Move move) {
        Decision.Step removal = pod == null ? new Decision.Rest() : remove(pod);
        if (status.isFinished()) {
            return isDue(status.deletion(lifetimes)) ? new Move(move.verdict(), new Decision.DeleteSandbox()) : move;
        }
        if (isDue(status.expiry(lifetimes))) {
            status.abandon(Phase.EXPIRED, valid);
            return new Move(EXPIRY, removal);
        }
        if (isDue(status.startDeadline(lifetimes))) {
            status.abandon(Phase.FAILED, valid);
            return new Move(
                    Reason.START_TIMEOUT.because("The sandbox was not ready within its startTimeout ("
                            + move.verdict().message() + ")" + runAgain),
                    removal);
        }
        return move;
    }

    private boolean isDue(Optional<Instant> deadline) {
        return deadline.filter(instant -> !instant.isAfter(now)).isPresent();
    }

    private Verdict readiness(PodView pod) {
        Optional<NodeReport.Restoring> files = pod.restoring();
        if (files.isPresent()) {
            return Reason.STARTING.because("Restoring the files of the container "
                    + String.join(" and ", files.get().containers()));
        }
        if (pod.isPending()) {
            return Reason.STARTING.because("The pod is starting");
        }
        return clock.problem()
                .orElseGet(() -> pod.isReady()
                        ? Reason.RUNNING.because("The sandbox is running")
                        : Reason.POD_NOT_READY.because("The pod is not ready; see kubectl describe pod " + pod.name()));
    }

    private Verdict completion() {
        return specProblem().or(clock::problem).orElse(Reason.COMPLETED.because("All containers have exited with 0"));
    }

    private Optional<Verdict> specProblem() {
        return desired instanceof Desired.Invalid invalid ? Optional.of(invalid.verdict()) : Optional.empty();
    }

    /** An outcome stands, whatever becomes of the pod. */
    private Move finished(@Nullable PodView pod) {
        if (shouldRestart(false)) {
            return restart(pod);
        }
        if (previous.phase() == Phase.FAILED
                && status.saveToResume() != null
                && desired instanceof Desired.Valid valid
                && valid.state() == State.STOPPED) {
            status.stop();
            return pod == null ? saves.stopped(valid) : leaving(pod);
        }
        Verdict outcome = previous.phase() == Phase.EXPIRED
                ? specProblem().orElse(EXPIRY)
                : Verdict.in(previous.conditions())
                        .orElse(Reason.POD_FAILED.because("The Sandbox has failed" + runAgain));
        if (pod != null && previous.podName() == null) {
            // A lost pod that has ended stays for its logs.
            return outcome.reason() == Reason.POD_LOST && pod.hasFailed()
                    ? Move.rest(outcome)
                    : new Move(outcome, remove(pod));
        }
        if (pod != null) {
            follow(pod);
            outcome = outcome.reason() == Reason.POD_FAILED ? outOfMemory(pod).orElse(outcome) : outcome;
        }
        // The kubelet may tell of a failed container before the agent tells of the restore behind it.
        return previous.phase() == Phase.COMPLETED
                ? Move.rest(completion())
                : Optional.ofNullable(pod).flatMap(this::failedRestore).orElse(Move.rest(outcome));
    }

    private boolean shouldRestart(boolean nothingToLose) {
        return desired instanceof Desired.Valid valid
                && status.isBehind(desired)
                && (nothingToLose || valid.updatePolicy() == UpdatePolicy.RECREATE);
    }

    private Move restart(@Nullable PodView pod) {
        return release(pod, RESTART);
    }

    private Move lost(@Nullable PodView pod, String cause) {
        if (!(desired instanceof Desired.Valid valid)) {
            // The policy is in the spec, so the loss waits for the edit that mends it.
            status.forgetGuest();
            return Move.rest(specProblem().orElseThrow());
        }
        Optional<Move> saving = valid.state() == State.STOPPED ? saves.awaitLastCapture() : Optional.empty();
        if (saving.isPresent()) {
            return saving.get();
        }
        if (valid.state() == State.STOPPED && saves.rescue(valid, pod)) {
            return new Move(Saves.RELEASING, pod == null ? new Decision.Retry(Duration.ZERO) : remove(pod));
        }
        if (valid.onPodLost() == PodLostPolicy.FAIL) {
            status.abandon(Phase.FAILED);
            return Move.rest(Reason.POD_LOST.because(cause + (isLease ? "" : ", and onPodLost is Fail") + runAgain));
        }
        String then = valid.state() == State.STOPPED ? " before it was saved" : "; starting anew once it has gone";
        return release(pod, Reason.REPLACING_POD.because(cause + then));
    }

    private Move release(@Nullable PodView pod, Verdict verdict) {
        // Pods that are lost one after another before any is ready share one startTimeout.
        boolean isNewStart = !status.isStarting() || verdict.equals(RESTART);
        status.release();
        if (isNewStart) {
            status.beginStartIn(pod == null ? Duration.ZERO : pod.gracePeriod());
        }
        return new Move(verdict, pod == null ? new Decision.Retry(Duration.ZERO) : remove(pod));
    }

    /** The released pod still holds the name. The verdict that released it stays, since it has the cause. */
    private Move leaving(PodView pod) {
        Verdict verdict = Verdict.in(previous.conditions())
                .filter(told -> told.reason() == Reason.REPLACING_POD)
                .orElse(RESTART);
        if (desired instanceof Desired.Valid valid && valid.state() == State.STOPPED) {
            status.stop();
            verdict = Saves.RELEASING;
        } else if (desired instanceof Desired.Valid) {
            status.release();
        }
        return new Move(specProblem().orElse(verdict), remove(pod));
    }

    private Decision.Step remove(PodView pod) {
        if (pod.isTerminating()) {
            return new Decision.Rest();
        }
        // A node that turns every pod away, or a guest that always crashes, would otherwise be sent new ones in a tight
        // loop.
        Duration minimumLife = MIN_RETRY.multipliedBy(1L << Math.min(previous.starts(), 8));
        Duration wait = Duration.between(now, pod.createdAt().plus(minimumLife));
        boolean tooSoon = !status.isFinished() && accident(pod).isPresent() && wait.compareTo(Duration.ZERO) > 0;
        return tooSoon ? new Decision.Retry(wait) : new Decision.DeletePod(pod);
    }

    /** Backs off without a counter: the wait is half the time for which the Sandbox has not been ready. */
    private Move retry(Verdict verdict) {
        Duration wait = previous.condition(Conditions.READY)
                .map(Condition::getLastTransitionTime)
                .map(since -> Duration.between(Instant.parse(since), now).dividedBy(2))
                .filter(half -> half.compareTo(MIN_RETRY) > 0)
                .orElse(MIN_RETRY);
        return new Move(verdict, new Decision.Retry(wait.compareTo(MAX_RETRY) < 0 ? wait : MAX_RETRY));
    }
}
