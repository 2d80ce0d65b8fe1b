package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.spec.Network;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.RecordedTemplate;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.util.Optional;

/** Compares what the node has applied with what a start asked for. */
record ClockCheck(Sandbox sandbox, Desired desired, Observed observed, StatusDraft status) {
    private static final Verdict MISMATCH =
            Reason.CLOCK_MISMATCH.because("The node applied another clock or network than"
                    + " the spec's; stop whatever changes the pod's sandglass.dev annotations, then delete the pod");

    Optional<Verdict> problem() {
        if (!status.hasReport()) {
            return Optional.of(Reason.WAITING_FOR_CLOCK.because("The node has not reported the sandbox's clock"));
        }
        return mismatch();
    }

    /**
     * An edited spec no longer tells what this start asked for, so the last finding then stands. A lease's spec never
     * does, but its pool has checked the member.
     */
    Optional<Verdict> mismatch() {
        boolean differs = (desired instanceof Desired.Valid valid && !status.isBehind(desired))
                ? !Leases.isLease(sandbox) && !fulfils(valid.blueprint().request())
                : sandbox.readStatus()
                        .condition(Conditions.CLOCK_APPLIED)
                        .filter(told -> MISMATCH.reason().text().equals(told.getReason()))
                        .isPresent();
        return status.hasReport() && differs ? Optional.of(MISMATCH) : Optional.empty();
    }

    private boolean fulfils(RuntimeRequest request) {
        PodView pod = observed.pod();
        boolean exposed = request.loopbackOnly() && pod != null && RecordedTemplate.networkOf(pod) != Network.NONE;
        return !exposed && AppliedClock.matches(status.clock(), request.clock());
    }
}
