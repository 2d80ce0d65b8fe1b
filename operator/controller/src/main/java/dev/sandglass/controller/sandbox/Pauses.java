package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.NetworkProbes;
import dev.sandglass.api.node.RunState;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.util.Optional;

/** Brings a started pod to run or to pause. Request and answer are both on the pod, so a crash forgets neither. */
final class Pauses {
    private Pauses() {}

    /** Resumes the pod if need be, and gives that verdict once it runs. */
    static Move run(PodView pod, Verdict running) {
        boolean unreported = pod.asksFor(RunState.RUNNING) && pod.report().isEmpty();
        return unreported || pod.hasReached(RunState.RUNNING)
                ? Move.rest(running)
                : ask(pod, RunState.RUNNING, Reason.RESUMING.because("Waiting for the node to resume the sandbox"));
    }

    /** The pod's readiness does not count, since a paused guest answers no probe. */
    static Move pause(PodView pod) {
        if (pod.hasReached(RunState.PAUSED)) {
            return Move.rest(Reason.PAUSED.because("The sandbox is paused"));
        }
        return refusal(pod, "set state: Running")
                .orElseGet(() ->
                        ask(pod, RunState.PAUSED, Reason.PAUSING.because("Waiting for the node to pause the sandbox")));
    }

    /** Empty if the pod can be paused. */
    static Optional<Move> refusal(PodView pod, String wayOut) {
        return NetworkProbes.thatForbidsPause(pod.pod())
                .map(probe -> run(
                        pod,
                        Reason.PAUSE_REFUSED.because("The " + probe + " uses the network, so the kubelet would kill it"
                                + " during a pause; the sandbox runs on. Make it an exec probe for the next start, or "
                                + wayOut)));
    }

    static Move ask(PodView pod, RunState state, Verdict meanwhile) {
        if (!pod.asksFor(state)) {
            return new Move(meanwhile, new Decision.AskNode(pod, state));
        }
        return Move.rest(pod.stateProblem()
                .map(problem -> Reason.STATE_NOT_REACHED.because(
                        "The sandbox is not " + state.text() + " yet, and the node keeps trying: " + problem))
                .orElse(meanwhile));
    }
}
