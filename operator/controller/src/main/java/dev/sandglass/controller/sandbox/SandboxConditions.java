package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a Sandbox's conditions. They only report: of the previous ones, no more than their times are kept. */
final class SandboxConditions {
    private SandboxConditions() {}

    static List<Condition> of(Sandbox sandbox, Desired desired, SandboxState.Transition next, Instant now) {
        SandboxState state = next.state();
        Conditions conditions = new Conditions(sandbox, next.verdict(), now);
        setClockApplied(conditions, state.guest());
        setPaused(conditions, state.phase(), state.guest().clock(), next.verdict());
        setUpToDate(conditions, desired, state);
        return conditions.toList();
    }

    private static void setClockApplied(Conditions conditions, Guest guest) {
        String type = Conditions.CLOCK_APPLIED;
        if (guest.clockMismatch()) {
            conditions.set(type, false, Guest.MISMATCH.reason().text(), Guest.MISMATCH.message());
        } else if (guest.clockSummary() == null) {
            conditions.set(type, false, "NotReported", "No node has reported a clock");
        } else if (guest.clock() == null) {
            conditions.set(type, true, "NodeTime", "The guest has the node's time");
        } else if (Boolean.TRUE.equals(guest.clock().ended())) {
            conditions.set(
                    type,
                    true,
                    "Ended",
                    "The clock has run into its end, and stands; set it back, or if that does not help, start the sandbox anew");
        } else {
            conditions.set(type, true, "Applied", "The node has applied .status.clock");
        }
    }

    private static void setPaused(Conditions conditions, Phase phase, @Nullable AppliedClock clock, Verdict verdict) {
        String type = Conditions.PAUSED;
        if (phase == Phase.PAUSED && clock != null && clock.frozenAt() != null) {
            conditions.set(type, true, "Frozen", "The guest's time stands at .status.clock.frozenAt");
        } else if (phase == Phase.PAUSED) {
            conditions.set(type, true, "ClockRunning", "The guest's time runs on");
        } else if (verdict.reason() == Reason.PAUSE_REFUSED || verdict.reason() == Reason.PAUSING) {
            conditions.set(type, false, verdict.reason().text(), verdict.message());
        } else {
            conditions.set(type, false, "NotPaused", "");
        }
    }

    private static void setUpToDate(Conditions conditions, Desired desired, SandboxState state) {
        String type = Conditions.UP_TO_DATE;
        if (desired instanceof Desired.Invalid) {
            conditions.set(type, false, "InvalidSpec", "The spec cannot be applied");
        } else if (!state.hasStarted()) {
            conditions.set(type, false, "NotStarted", "The Sandbox has no pod");
        } else if (!desired.describes(state.start())) {
            String message = "The edit applies at the next start; set updatePolicy: Recreate to restart now";
            conditions.set(type, false, "WaitingForNextStart", message);
        } else {
            conditions.set(type, true, "UpToDate", "The latest start was made from this spec");
        }
    }
}
