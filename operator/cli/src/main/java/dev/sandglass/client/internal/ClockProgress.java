package dev.sandglass.client.internal;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.client.SandglassException;
import java.time.Duration;

/** How far a sandbox or a SandboxClock has come with the advance in its spec. */
public record ClockProgress(Resource sandbox) {
    static final String ADVANCING = "Advancing";
    static final String INVALID_CLOCK = NodeReport.Failure.INVALID_CLOCK;

    /** The total that the spec asks for. */
    public Duration total() {
        String text = sandbox.clockOption("advance");
        try {
            return text.isEmpty() ? Duration.ZERO : Durations.parse("spec.clock.advance", text);
        } catch (InvalidValueException e) {
            throw new SandglassException(INVALID_CLOCK, sandbox + ": " + e.getMessage(), e);
        }
    }

    public Duration done() {
        return sandbox.clock()
                .map(AppliedClock::advancedSeconds)
                .map(Durations::ofSeconds)
                .orElse(Duration.ZERO);
    }

    /** What the node has yet to skip a step at a time. */
    public Duration leftToStep() {
        if (sandbox.clockOption("step").isEmpty()) {
            return Duration.ZERO;
        }
        Duration left = total().minus(done());
        // The status has fewer digits than the spec.
        boolean hasArrived =
                sandbox.clock().filter(clock -> clock.hasAdvanced(total())).isPresent();
        return hasArrived || left.isNegative() ? Duration.ZERO : left;
    }

    public boolean hasStepsLeft() {
        return !leftToStep().isZero();
    }

    /** From 0 to 1: how much has been skipped of what was left at an earlier time. */
    double shareSince(ClockProgress earlier) {
        double way = total().minus(earlier.done()).toMillis();
        return way <= 0 ? 0 : Math.max(0, Math.min(1, 1 - leftToStep().toMillis() / way));
    }
}
