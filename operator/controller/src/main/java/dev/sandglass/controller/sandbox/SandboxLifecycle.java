package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.PodLostPolicy;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.sandbox.UpdatePolicy;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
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

    private final Sandbox sandbox;
    private final SandboxStatus previous;
    private final Desired desired;
    private final Observed observed;
    private final Instant now;
    private final StatusDraft status;

    private SandboxLifecycle(Sandbox sandbox, Observed observed, Instant now) {
        this.sandbox = sandbox;
        this.previous = sandbox.readStatus();
        this.desired = Desired.of(sandbox, now);
        this.observed = observed;
        this.now = now;
        this.status = new StatusDraft(sandbox, now);
    }

    static Decision decide(Sandbox sandbox, Observed observed, Instant now) {
        return new SandboxLifecycle(sandbox, observed, now).decide();
    }

    private Decision decide() {
        PodView pod = observed.pod() != null && observed.pod().belongsTo(sandbox) ? observed.pod() : null;
        if (previous.finishedAt() != null) {
            return finished(pod);
        }
        if (pod == null) {
            return previous.podName() == null ? start() : lost(null, "The pod is gone");
        }
        if (previous.podName() == null && pod.uid().equals(previous.podUid())) {
            return leaving(pod);
        }
        status.follow(pod);
        if (pod.isTerminating()) {
            return lost(pod, "The pod was deleted");
        }
        Optional<String> eviction = pod.eviction();
        if (eviction.isPresent()) {
            return lost(pod, "The pod was ended by the cluster (" + eviction.get() + ")");
        }
        return shouldRestart(!pod.hasRun()) ? restart(pod) : started(pod);
    }

    private Decision start() {
        if (desired instanceof Desired.Invalid invalid) {
            return report(invalid.verdict());
        }
        String name = sandbox.getMetadata().getName();
        if (observed.pod() != null) {
            return retry(Reason.NAME_TAKEN.because("The pod " + name
                    + " exists and is not this Sandbox's; delete that pod, or give the Sandbox another name"));
        }
        if (observed.refusal() != null) {
            return retry(observed.refusal());
        }
        var pod = ((Desired.Valid) desired).blueprint().toPod(name, Map.of(Names.SANDBOX_LABEL, name), sandbox);
        return report(Reason.STARTING.because("Creating the pod"), new Decision.CreatePod(pod));
    }

    private Decision started(PodView pod) {
        if (pod.hasFailed()) {
            status.finish(Phase.FAILED, pod.failedExitCode().orElse(null));
            return report(Reason.POD_FAILED.because(PodDiagnosis.ofFailure(pod) + RUN_AGAIN));
        }
        if (pod.hasSucceeded()) {
            status.finish(Phase.COMPLETED, 0L);
            return report(completion());
        }
        return report(specProblem()
                .or(() -> PodDiagnosis.ofTrouble(pod, observed.surroundings()))
                .orElseGet(() -> readiness(pod)));
    }

    private Verdict readiness(PodView pod) {
        if (pod.isPending()) {
            return Reason.STARTING.because("The pod is starting");
        }
        return clockProblem()
                .orElseGet(() -> pod.isReady()
                        ? Reason.RUNNING.because("The sandbox is running")
                        : Reason.POD_NOT_READY.because("The pod is not ready; see kubectl describe pod " + pod.name()));
    }

    private Verdict completion() {
        return specProblem()
                .or(this::clockProblem)
                .orElse(Reason.COMPLETED.because("All containers have exited with 0"));
    }

    private Optional<Verdict> specProblem() {
        return desired instanceof Desired.Invalid invalid ? Optional.of(invalid.verdict()) : Optional.empty();
    }

    private Optional<Verdict> clockProblem() {
        if (!status.hasReport()) {
            return Optional.of(Reason.WAITING_FOR_CLOCK.because("The node has not reported the sandbox's clock"));
        }
        if (desired instanceof Desired.Valid valid
                && !status.isBehind(desired)
                && !matches(status.clock(), valid.blueprint().request().clock())) {
            return Optional.of(Reason.CLOCK_MISMATCH.because("The node applied another clock than spec.clock;"
                    + " stop whatever changes the pod's sandglass.dev annotations, then delete the pod"));
        }
        return Optional.empty();
    }

    private static boolean matches(@Nullable AppliedClock applied, @Nullable ClockOptions asked) {
        return asked == null ? applied == null : applied != null && applied.fulfils(asked);
    }

    /** An outcome stands, whatever becomes of the pod. */
    private Decision finished(@Nullable PodView pod) {
        if (shouldRestart(false)) {
            return restart(pod);
        }
        if (pod != null && previous.podName() != null) {
            status.follow(pod);
        }
        if (previous.phase() == Phase.COMPLETED) {
            return report(completion());
        }
        Optional<Condition> told = previous.condition(Conditions.READY);
        Reason reason = previous.podName() == null ? Reason.POD_LOST : Reason.POD_FAILED;
        return report(reason.because(told.map(Condition::getMessage).orElse("The Sandbox has failed" + RUN_AGAIN)));
    }

    private boolean shouldRestart(boolean nothingToLose) {
        return desired instanceof Desired.Valid valid
                && status.isBehind(desired)
                && (nothingToLose || valid.updatePolicy() == UpdatePolicy.RECREATE);
    }

    private Decision restart(@Nullable PodView pod) {
        return release(pod, Reason.RESTARTING.because("The spec was edited; replacing the pod"));
    }

    private Decision lost(@Nullable PodView pod, String cause) {
        if (!(desired instanceof Desired.Valid valid)) {
            // The policy is in the spec, so the loss waits for the edit that mends it.
            status.forgetGuest();
            return report(specProblem().orElseThrow());
        }
        if (valid.onPodLost() == PodLostPolicy.FAIL) {
            status.release();
            status.finish(Phase.FAILED, null);
            return report(Reason.POD_LOST.because(cause + ", and onPodLost is Fail" + RUN_AGAIN));
        }
        return release(pod, Reason.REPLACING_POD.because(cause + "; starting anew once it has gone"));
    }

    private Decision release(@Nullable PodView pod, Verdict verdict) {
        status.release();
        return report(verdict, pod == null ? new Decision.Retry(Duration.ZERO) : remove(pod));
    }

    /** The released pod still holds the name. The verdict that released it stays, since it has the cause. */
    private Decision leaving(PodView pod) {
        Verdict verdict = previous.condition(Conditions.READY)
                .filter(ready -> Reason.REPLACING_POD.text().equals(ready.getReason()))
                .map(ready -> Reason.REPLACING_POD.because(ready.getMessage()))
                .orElse(Reason.RESTARTING.because("The spec was edited; replacing the pod"));
        return report(specProblem().orElse(verdict), remove(pod));
    }

    private Decision.Step remove(PodView pod) {
        if (pod.isTerminating()) {
            return new Decision.Rest();
        }
        // A node that turns every pod away would otherwise be sent new ones in a tight loop.
        Duration minimumLife = MIN_RETRY.multipliedBy(1L << Math.min(previous.starts(), 8));
        Duration wait = Duration.between(now, pod.createdAt().plus(minimumLife));
        boolean tooSoon = pod.eviction().isPresent() && wait.compareTo(Duration.ZERO) > 0;
        return tooSoon ? new Decision.Retry(wait) : new Decision.DeletePod(pod);
    }

    /** Backs off without a counter: the wait is half the time for which the Sandbox has not been ready. */
    private Decision retry(Verdict verdict) {
        Duration wait = previous.condition(Conditions.READY)
                .map(Condition::getLastTransitionTime)
                .map(since -> Duration.between(Instant.parse(since), now).dividedBy(2))
                .filter(half -> half.compareTo(MIN_RETRY) > 0)
                .orElse(MIN_RETRY);
        return report(verdict, new Decision.Retry(wait.compareTo(MAX_RETRY) < 0 ? wait : MAX_RETRY));
    }

    private Decision report(Verdict verdict) {
        return report(verdict, new Decision.Rest());
    }

    private Decision report(Verdict verdict, Decision.Step step) {
        return new Decision(status.toStatus(desired, verdict), verdict, step);
    }
}
