package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.NetworkProbes;
import dev.sandglass.api.node.RunState;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.sandbox.SandboxState.Transition;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.util.Optional;

/** Brings a started pod to run or to pause. Request and answer are both on the pod, so a crash forgets neither. */
final class Pauses {
    private Pauses() {}

    /** Resumes the pod if need be, and gives that verdict once it runs. */
    static Transition run(SandboxState state, PodView pod, Verdict running) {
        boolean unreported = pod.asksFor(RunState.RUNNING) && pod.report().isEmpty();
        return unreported || pod.hasReached(RunState.RUNNING)
                ? state.rest(running)
                : ask(state, pod, RunState.RUNNING, Reason.RESUMING);
    }

    /** The pod's readiness does not count, since a paused guest answers no probe. */
    static Transition pause(SandboxState state, PodView pod) {
        return pod.hasReached(RunState.PAUSED)
                ? state.rest(Reason.PAUSED.because("The sandbox is paused"))
                : refusal(state, pod, "set state: Running")
                        .orElseGet(() -> ask(state, pod, RunState.PAUSED, Reason.PAUSING));
    }

    /** Empty if the pod can be paused. */
    static Optional<Transition> refusal(SandboxState state, PodView pod, String wayOut) {
        return NetworkProbes.thatForbidsPause(pod.pod())
                .map(probe -> Reason.PAUSE_REFUSED.because("The " + probe + " uses the network, so the kubelet would"
                        + " kill it during a pause; the sandbox runs on. Make it an exec probe for the next start, or "
                        + wayOut))
                .map(refused -> run(state, pod, refused));
    }

    static Transition ask(SandboxState state, PodView pod, RunState wanted, Reason meanwhile) {
        String verb = wanted == RunState.RUNNING ? "resume" : "pause";
        Verdict waiting = meanwhile.because("Waiting for the node to " + verb + " the sandbox");
        if (!pod.asksFor(wanted)) {
            return state.take(new Decision.AskNode(pod, wanted), waiting);
        }
        return state.rest(pod.stateProblem()
                .map(problem -> Reason.STATE_NOT_REACHED.because(
                        "The sandbox is not " + wanted.text() + " yet, and the node keeps trying: " + problem))
                .orElse(waiting));
    }
}
