package dev.sandglass.e2e.soak;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.sandbox.State;
import java.util.Optional;

/** What a Sandbox can be in the middle of. */
enum Transition {
    STARTING,
    RESTORING,
    LEASING,
    PAUSING,
    RESUMING,
    STOPPING,
    /** Only the snapshot shows this one. */
    CAPTURING;

    /** Goes by the spec too, so that a transition counts before the controller has seen it. */
    static Optional<Transition> of(Sandbox sandbox) {
        SandboxSpec spec = sandbox.readSpec();
        SandboxStatus status = sandbox.readStatus();
        if (status.finishedAt() != null) {
            return Optional.empty();
        }
        if (spec.state() == State.STOPPED) {
            return status.podName() == null ? Optional.empty() : Optional.of(STOPPING);
        }
        if (status.podName() == null || status.startingSince() != null) {
            boolean restores = spec.fromSnapshot() != null || Boolean.TRUE.equals(status.resumesSave());
            return Optional.of(spec.fromPool() != null ? LEASING : restores ? RESTORING : STARTING);
        }
        boolean toPause = spec.state() == State.PAUSED;
        return toPause == (status.phase() == Phase.PAUSED)
                ? Optional.empty()
                : Optional.of(toPause ? PAUSING : RESUMING);
    }
}
