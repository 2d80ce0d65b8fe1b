package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.controller.pod.Blueprint;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Begins a start: from the Sandbox's save, from the snapshot in its spec, or from its own template. */
final class Origins {
    private final Sandbox sandbox;
    private final Observed observed;
    private final StatusDraft status;
    private final String name;
    private final Map<String, String> labels;

    Origins(Sandbox sandbox, Observed observed, StatusDraft status) {
        this.sandbox = sandbox;
        this.observed = observed;
        this.status = status;
        this.name = sandbox.getMetadata().getName();
        this.labels = Map.of(Names.SANDBOX_LABEL, name);
    }

    Move start(Desired.Valid desired, Saves saves) {
        Blueprint blueprint = desired.blueprint();
        Optional<Verdict> obstacle = saves.obstacle(desired);
        if (obstacle.isPresent() && desired.saveOnStop() != SaveOnStop.NONE) {
            return Move.rest(obstacle.get());
        }
        String save = obstacle.isEmpty() ? status.saveToResume() : null;
        String snapshot = save != null ? save : blueprint.source().fromSnapshot();
        return snapshot == null ? create(blueprint.toPod(name, labels, sandbox)) : restore(blueprint, snapshot);
    }

    private Move restore(Blueprint blueprint, String snapshotName) {
        SnapshotView snapshot = observed.snapshots().get(snapshotName);
        if (snapshot == null) {
            return Move.rest(Reason.WAITING_FOR_SNAPSHOT.because("There is no SandboxSnapshot " + snapshotName
                    + " in this namespace; the Sandbox starts once there is"));
        }
        Optional<Verdict> obstacle = snapshot.obstacle();
        if (obstacle.isPresent()) {
            return Move.rest(obstacle.get());
        }
        Pod pod;
        try {
            pod = blueprint.toRestoredPod(
                    snapshot.snapshot(), observed.surroundings().nodes(), name, labels, sandbox);
        } catch (InvalidSpecException e) {
            return Move.rest(Reason.INVALID_SPEC.because(Objects.toString(e.getMessage())));
        }
        // The status announces the restore, the snapshot's reconciler answers with a finalizer, and only then is there
        // a pod. So a deletion either comes before the restore or waits for it.
        status.restore(snapshotName);
        Verdict holding = Reason.STARTING.because("Restoring the snapshot " + snapshotName);
        if (!snapshotName.equals(sandbox.readStatus().restoring())) {
            return new Move(holding, new Decision.Retry(Duration.ZERO));
        }
        return snapshot.isHeld() ? create(pod) : Move.rest(holding);
    }

    private static Move create(Pod pod) {
        return new Move(Reason.STARTING.because("Creating the pod"), new Decision.CreatePod(pod));
    }
}
