package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.PodSource;
import dev.sandglass.controller.sandbox.SandboxState.Transition;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import dev.sandglass.controller.volume.ClaimMounts;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Begins a start: from the Sandbox's save, from the snapshot or Sandbox in its spec, or from its own template. */
record Starts(Sandbox sandbox, Observed observed, Desired.Valid desired) {
    Transition begin(SandboxState waiting, Stops stops) {
        Optional<Verdict> obstacle = stops.obstacle(waiting, desired);
        if (obstacle.isPresent() && desired.saveOnStop() != SaveOnStop.NONE) {
            return waiting.rest(obstacle.get());
        }
        String save = obstacle.isEmpty() ? waiting.saveToResume() : null;
        if (save != null) {
            return restore(waiting, save);
        }
        PodSource source = desired.plan().source();
        String forked = source.fromSandbox();
        if (forked != null) {
            return new Forks(sandbox, observed)
                    .capture(waiting, forked)
                    .orElseGet(() -> restore(waiting, SnapshotView.ofFork(sandbox)));
        }
        String snapshot = source.fromSnapshot();
        return snapshot == null
                ? create(
                        waiting,
                        ClaimMounts.add(
                                desired.plan().toPod(sandbox.name(), labels(), sandbox), desired.claims(), false))
                : restore(waiting, snapshot);
    }

    private Transition restore(SandboxState waiting, String snapshotName) {
        SnapshotView snapshot = observed.snapshots().get(snapshotName);
        if (snapshot == null) {
            return waiting.rest(Reason.WAITING_FOR_SNAPSHOT.because("There is no SandboxSnapshot " + snapshotName
                    + " in this namespace; the Sandbox starts once there is"));
        }
        Optional<Verdict> obstacle = snapshot.obstacle();
        if (obstacle.isPresent()) {
            return waiting.rest(obstacle.get());
        }
        Pod pod;
        try {
            pod = desired.plan()
                    .toRestoredPod(snapshot.snapshot(), observed.context().nodes(), sandbox.name(), labels(), sandbox);
            ClaimMounts.add(pod, desired.claims(), snapshot.holdsMemory());
        } catch (InvalidSpecException e) {
            return waiting.rest(Verdict.ofRefusal(e));
        }
        // The status announces the restore, the snapshot's reconciler answers with a finalizer, and only then is there
        // a pod. So a deletion either comes before the restore or waits for it.
        SandboxState announced = waiting.to(new Stage.Waiting(waiting.stage().since(), null, snapshotName, null));
        Verdict holding = Reason.STARTING.because("Restoring the snapshot " + snapshotName);
        if (!snapshotName.equals(sandbox.readStatus().restoring())) {
            return announced.take(new Decision.Retry(Duration.ZERO), holding);
        }
        return snapshot.isHeld() ? create(announced, pod) : announced.rest(holding);
    }

    private Transition create(SandboxState waiting, Pod pod) {
        return waiting.take(new Decision.CreatePod(pod, desired.claims()), Reason.STARTING.because("Creating the pod"));
    }

    private Map<String, String> labels() {
        return Map.of(Names.SANDBOX_LABEL, sandbox.name());
    }
}
