package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.controller.sandbox.SandboxState.Transition;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.util.Optional;

/**
 * Makes the memory snapshot from which a fork starts, and deletes it when that start is over. So each start that has no
 * save to restore copies the source as it is then.
 */
record Forks(Sandbox sandbox, Observed observed) {
    /** What to do until the snapshot can be restored; empty once it can. */
    Optional<Transition> capture(SandboxState waiting, String source) {
        String name = SnapshotView.ofFork(sandbox);
        SnapshotView snapshot = observed.snapshots().get(name);
        Verdict capturing = Reason.CAPTURING.because("Capturing the Sandbox " + source);
        if (snapshot == null) {
            SandboxSnapshot next = Stops.ownedSnapshot(sandbox, name, source, SnapshotType.MEMORY);
            return Optional.of(waiting.take(new Decision.CreateSnapshot(next), capturing));
        }
        if (!snapshot.belongsTo(sandbox)) {
            return Optional.of(waiting.rest(Reason.NAME_TAKEN.because(
                    "The SandboxSnapshot " + name + " exists and is not this Sandbox's; delete it")));
        }
        if (snapshot.isTerminating()) {
            return Optional.of(waiting.rest(capturing));
        }
        if (snapshot.isReady()) {
            return Optional.empty();
        }
        Verdict verdict = snapshot.failure()
                .map(failure -> Reason.SNAPSHOT_FAILED.because("The Sandbox " + source + " could not be forked: "
                        + failure.message().replace(SnapshotView.TRY_AGAIN, "delete the SandboxSnapshot " + name)))
                .or(snapshot::waitForSource)
                .orElse(capturing);
        return Optional.of(waiting.rest(verdict));
    }

    /** Only a status that has been written shows for certain that the start is over, and the step comes after it. */
    Optional<Decision.Step> sweep(SandboxState state) {
        return Optional.ofNullable(observed.snapshots().get(SnapshotView.ofFork(sandbox)))
                .filter(snapshot -> snapshot.belongsTo(sandbox) && !snapshot.isTerminating() && !state.isStarting())
                .map(Decision.DeleteSnapshot::new);
    }
}
