package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.snapshot.SnapshotSpec;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.pod.Blueprint;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stops a Sandbox: creates a save, pauses the pod, waits until the save is Ready, and only then releases the pod.
 *
 * <p>A save is named after the generation that asked for it, so a crash finds it again. {@code status.saving} carries it
 * through later edits. A stop that is called off drops that, so one that is asked for again never takes the older capture.
 */
final class Saves {
    static final Verdict RELEASING = Reason.STOPPING.because("Releasing the pod");

    private static final String GENERATION_ANNOTATION = Blueprint.ANNOTATION_PREFIX + "generation";

    private final Sandbox sandbox;
    private final Observed observed;
    private final StatusDraft status;

    Saves(Sandbox sandbox, Observed observed, StatusDraft status) {
        this.sandbox = sandbox;
        this.observed = observed;
        this.status = status;
    }

    /** The UID keeps clear of the saves of an earlier Sandbox of this name, which may not have gone yet. */
    static String nameFor(Sandbox sandbox) {
        ObjectMeta metadata = sandbox.getMetadata();
        return metadata.getName() + "-" + metadata.getUid().substring(0, 5) + "-" + metadata.getGeneration();
    }

    Move stop(Desired.Valid desired, PodView pod) {
        if (hasNothingNew(pod) || desired.saveOnStop() == SaveOnStop.NONE) {
            return awaitCaptures(pod).orElseGet(() -> {
                stopUnsaved(desired);
                return new Move(RELEASING, new Decision.DeletePod(pod));
            });
        }
        SnapshotView save = begun().filter(begun -> suits(begun, desired)).orElse(own(nameFor(sandbox)));
        if (save == null) {
            status.saveTo(Objects.requireNonNullElse(status.saving(), nameFor(sandbox)));
            return Pauses.refusal(pod, "stop without a save with saveOnStop: none")
                    .orElseGet(() -> new Move(
                            Reason.STOPPING.because("Creating the save"), new Decision.CreateSave(newSave(desired))));
        }
        status.saveTo(save.name());
        if (save.isTerminating()) {
            return Move.rest(Reason.STOPPING.because("Waiting until " + save.name() + " has gone, to save again"));
        }
        Optional<Verdict> failure = save.failure();
        if (failure.isPresent()) {
            return Pauses.run(
                    pod,
                    Reason.SAVE_FAILED.because("The save failed, so the sandbox runs on: "
                            + failure.get().message() + "; to try again, delete the SandboxSnapshot " + save.name()
                            + ", or set saveOnStop: none"));
        }
        if (save.isReady() && !pod.asksFor(RunState.PAUSED)) {
            return new Move(
                    Reason.STOPPING.because("The sandbox has run since its save"), new Decision.DeleteSave(save));
        }
        if (!pod.hasReached(RunState.PAUSED)) {
            return Pauses.ask(
                    pod, RunState.PAUSED, Reason.STOPPING.because("Waiting for the node to pause the sandbox"));
        }
        if (!save.isReady()) {
            return savingTo(save);
        }
        return awaitCaptures(pod).orElseGet(() -> {
            stopSaved(save);
            return new Move(RELEASING, new Decision.DeletePod(pod));
        });
    }

    /** An agent that was rolled back leaves a report of missing files on a pod that has long been ready. */
    private boolean hasNothingNew(PodView pod) {
        return pod.isPending() && (status.isStarting() || pod.restoring().isEmpty());
    }

    /** The save of this stop, whichever generation asked for it. */
    private Optional<SnapshotView> begun() {
        return Optional.ofNullable(status.saving()).map(this::own).or(() -> Optional.ofNullable(own(nameFor(sandbox))));
    }

    /** An edit begins another save only to try again, or to save something else. */
    private static boolean suits(SnapshotView save, Desired.Valid desired) {
        return !save.isTerminating()
                && save.failure().isEmpty()
                && Specs.write(typeFor(desired))
                        .equals(save.snapshot().getSpec().path("type"));
    }

    private static SnapshotType typeFor(Desired.Valid desired) {
        return desired.saveOnStop() == SaveOnStop.MEMORY ? SnapshotType.MEMORY : SnapshotType.FILESYSTEM;
    }

    /** The node may have taken all that it needs from a pod that is lost, and be storing it. */
    Optional<Move> awaitLastCapture() {
        return begun().filter(
                        save -> save.snapshot().readStatus().phase() == SnapshotPhase.CAPTURING && !save.isCaptured())
                .map(Saves::savingTo);
    }

    private static Move savingTo(SnapshotView save) {
        return Move.rest(Reason.STOPPING.because("Saving to the SandboxSnapshot " + save.name()));
    }

    /** Completes a stop whose pod is lost, if there was nothing more to take from the pod. */
    boolean rescue(Desired.Valid desired, @Nullable PodView pod) {
        SnapshotView save = begun().orElse(null);
        if (save != null && save.isCaptured()) {
            stopSaved(save);
        } else if (desired.saveOnStop() == SaveOnStop.NONE || (pod != null && hasNothingNew(pod))) {
            stopUnsaved(desired);
        } else {
            return false;
        }
        return true;
    }

    Move stopped(Desired.Valid desired) {
        status.stop();
        Optional<Verdict> obstacle = obstacle(desired);
        if (obstacle.isPresent() && desired.saveOnStop() != SaveOnStop.NONE) {
            return Move.rest(obstacle.get());
        }
        String save = obstacle.isEmpty() ? status.saveToResume() : null;
        return Move.rest(Reason.STOPPED.because(
                "The sandbox is stopped; state: Running " + (save == null ? "starts it anew" : "restores " + save)));
    }

    /** The advice for a start that has failed with its save not restored. */
    Optional<String> wayToResumeAgain() {
        return Optional.ofNullable(status.saveToResume())
                .map(save ->
                        "; to try again, set state: Stopped and then Running. Deleting the Sandbox would delete its save "
                                + save);
    }

    /** Why the next start cannot restore the save that it should. */
    Optional<Verdict> obstacle(Desired.Valid desired) {
        String name = status.saveToResume();
        if (name == null) {
            return Optional.empty();
        }
        String giveUp = "set saveOnStop: none to start without it";
        if (!desired.blueprint().templateRevision().equals(sandbox.readStatus().templateRevision())) {
            return Optional.of(Reason.WOULD_DISCARD_SAVE.because(
                    "The edit of image, command, env or podTemplate would discard the save " + name
                            + "; undo the edit, or " + giveUp));
        }
        SnapshotView save = observed.snapshots().get(name);
        if (save == null || save.isTerminating()) {
            return Optional.of(Reason.DATA_UNAVAILABLE.because("The save " + name + " was deleted; " + giveUp));
        }
        return save.failure()
                .map(failure -> Reason.DATA_UNAVAILABLE.because(
                        "The save " + name + " cannot be restored: " + failure.message() + "; " + giveUp));
    }

    /**
     * Deletes a save that a later one has replaced, or whose stop was called off. Only saves of earlier generations are
     * judged, because the status of a stale Sandbox may not know of the others yet.
     */
    Decision.Step sweep() {
        return observed.snapshots().values().stream()
                .filter(save -> save.belongsTo(sandbox)
                        && !save.isTerminating()
                        && !save.name().equals(status.saving())
                        && !save.name().equals(status.savedSnapshot()))
                .filter(save -> generationOf(save) < sandbox.getMetadata().getGeneration())
                .findFirst()
                .<Decision.Step>map(Decision.DeleteSave::new)
                .orElse(new Decision.Rest());
    }

    /** A snapshot that a user has made the Sandbox own has no generation, and is never swept. */
    private static long generationOf(SnapshotView save) {
        String text = save.snapshot().getMetadata().getAnnotations().getOrDefault(GENERATION_ANNOTATION, "");
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MAX_VALUE;
    }

    /** Releasing the pod would fail the snapshots that users are taking of it. */
    private Optional<Move> awaitCaptures(PodView pod) {
        return observed.snapshots().values().stream()
                .filter(snapshot -> snapshot.isCapturing(pod) && !snapshot.belongsTo(sandbox))
                .findFirst()
                .map(snapshot -> Move.rest(Reason.STOPPING.because("Waiting for the capture of " + snapshot.name())));
    }

    private void stopSaved(SnapshotView save) {
        status.keepSave(save.name());
        status.stop();
    }

    /** A save that has not been resumed yet is still the sandbox's latest state, and stays. */
    private void stopUnsaved(Desired.Valid desired) {
        if (desired.saveOnStop() == SaveOnStop.NONE) {
            status.keepSave(status.saveToResume());
        }
        status.stop();
    }

    private @Nullable SnapshotView own(String name) {
        SnapshotView save = observed.snapshots().get(name);
        return save != null && save.belongsTo(sandbox) ? save : null;
    }

    private SandboxSnapshot newSave(Desired.Valid desired) {
        ObjectMeta owner = sandbox.getMetadata();
        SandboxSnapshot save = new SandboxSnapshot();
        save.setMetadata(new ObjectMetaBuilder()
                .withName(nameFor(sandbox))
                .withNamespace(owner.getNamespace())
                .addToLabels(Names.SANDBOX_LABEL, owner.getName())
                .addToAnnotations(GENERATION_ANNOTATION, owner.getGeneration().toString())
                .withOwnerReferences(Blueprint.controlledBy(sandbox))
                .build());
        save.setSpec(Specs.write(new SnapshotSpec(owner.getName(), typeFor(desired), null, null)));
        return save;
    }
}
