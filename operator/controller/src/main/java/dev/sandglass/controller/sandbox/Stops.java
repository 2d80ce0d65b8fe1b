package dev.sandglass.controller.sandbox;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotSpec;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.sandbox.SandboxState.Transition;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stops a Sandbox: creates a save, pauses the pod, waits until the save is Ready, and only then releases the pod.
 *
 * <p>A save is named after the generation that asked for it, so a crash finds it again. {@link Stage.Saving} carries it
 * through later edits. A stop that is called off drops that, so one that is asked for again never takes the older capture.
 */
record Stops(Sandbox sandbox, Observed observed) {
    static final Verdict RELEASING = Reason.STOPPING.because("Releasing the pod");

    private static final String GENERATION_ANNOTATION = PodPlan.ANNOTATION_PREFIX + "generation";

    /** The UID keeps clear of the saves of an earlier Sandbox of this name, which may not have gone yet. */
    static String saveNameFor(Sandbox sandbox) {
        return sandbox.name() + "-" + sandbox.uid().substring(0, 5) + "-" + sandbox.generation();
    }

    /** Gives up a save that the spec no longer asks for. A start that it interrupted gets its whole startTimeout again. */
    static SandboxState callOffUnwanted(SandboxState state, Desired desired, Instant now) {
        boolean unwanted =
                desired instanceof Desired.Valid valid && (!valid.stops() || valid.save() == SaveOnStop.NONE);
        return unwanted && state.stage() instanceof Stage.Saving
                ? state.to(state.isStarting() ? new Stage.Starting(now) : new Stage.Live())
                : state;
    }

    Transition stop(SandboxState before, Desired.Valid desired, PodView pod) {
        if (hasNothingNew(before, pod) || desired.save() == SaveOnStop.NONE) {
            return release(before, pod, stoppedUnsaved(before, desired));
        }
        if (pod.runsUnseen()) {
            return before.rest(Reason.STOPPING.because("Waiting until the kubelet has seen the container, to save it"));
        }
        String newName = saveNameFor(sandbox);
        SnapshotView save = begun(before).filter(begun -> suits(begun, desired)).orElse(own(newName));
        String name = save != null ? save.name() : Objects.requireNonNullElse(before.saving(), newName);
        SandboxState state = before.to(new Stage.Saving(before.stage().since(), name));
        if (save == null) {
            return Pauses.refusal(state, pod, "stop without a save with " + desired.noSave())
                    .orElseGet(() -> state.take(
                            new Decision.CreateSnapshot(newSave(desired)),
                            Reason.STOPPING.because("Creating the save")));
        }
        if (save.isTerminating()) {
            return state.rest(Reason.STOPPING.because("Waiting until " + name + " has gone, to save again"));
        }
        Optional<Verdict> failure = save.failure();
        if (failure.isPresent()) {
            String message =
                    "The save failed, so the sandbox runs on: " + failure.get().message()
                            + "; to try again, delete the SandboxSnapshot " + name + ", or set " + desired.noSave();
            return Pauses.run(state, pod, Reason.SAVE_FAILED.because(message));
        }
        if (save.isReady() && !pod.asksFor(RunState.PAUSED)) {
            return state.take(
                    new Decision.DeleteSnapshot(save), Reason.STOPPING.because("The sandbox has run since its save"));
        }
        if (!pod.hasReached(RunState.PAUSED)) {
            return Pauses.ask(state, pod, RunState.PAUSED, Reason.STOPPING);
        }
        return save.isReady() ? release(state, pod, stoppedWith(state, name)) : savingTo(state, save);
    }

    /** Releasing the pod would fail the snapshots that users are taking of it, so it waits for those. */
    private Transition release(SandboxState state, PodView pod, SandboxState stopped) {
        return observed.snapshots().values().stream()
                .filter(snapshot -> snapshot.isCapturing(pod) && !snapshot.belongsTo(sandbox))
                .findFirst()
                .map(snapshot -> state.rest(Reason.STOPPING.because("Waiting for the capture of " + snapshot.name())))
                .orElseGet(() -> stopped.take(new Decision.DeletePod(pod), RELEASING));
    }

    /** An agent that was rolled back leaves a report of missing files on a pod that has long been ready. */
    private static boolean hasNothingNew(SandboxState state, PodView pod) {
        return pod.isPending()
                && !pod.runsUnseen()
                && (state.isStarting() || pod.restoring().isEmpty());
    }

    /** The save of this stop, whichever generation asked for it. */
    private Optional<SnapshotView> begun(SandboxState state) {
        return Optional.ofNullable(state.saving())
                .map(this::own)
                .or(() -> Optional.ofNullable(own(saveNameFor(sandbox))));
    }

    /** An edit begins another save only to try again, or to save something else. */
    private static boolean suits(SnapshotView save, Desired.Valid desired) {
        return !save.isTerminating()
                && save.failure().isEmpty()
                && typeFor(desired).text().equals(Specs.text(save.snapshot().getSpec(), "/type"));
    }

    private static SnapshotType typeFor(Desired.Valid desired) {
        return desired.save() == SaveOnStop.MEMORY ? SnapshotType.MEMORY : SnapshotType.FILESYSTEM;
    }

    /** The node may have taken all that it needs from a pod that is lost, and be storing it. */
    Optional<Transition> awaitLastCapture(SandboxState state) {
        return begun(state)
                .filter(save -> save.isCapturing() && !save.isCaptured())
                .map(save -> savingTo(state, save));
    }

    /** Whether the node has the save of the present stop, or is at it. */
    boolean isSavedOrSaving(SandboxState state) {
        return state.saving() != null
                && begun(state).stream().anyMatch(save -> save.isCapturing() || save.isCaptured());
    }

    private static Transition savingTo(SandboxState state, SnapshotView save) {
        return state.rest(Reason.STOPPING.because("Saving to the SandboxSnapshot " + save.name()));
    }

    /** Completes a stop whose pod is lost, if there was nothing more to take from the pod. */
    Optional<SandboxState> rescue(SandboxState state, Desired.Valid desired, @Nullable PodView pod) {
        boolean needsNoSave = desired.save() == SaveOnStop.NONE || (pod != null && hasNothingNew(state, pod));
        return begun(state)
                .filter(SnapshotView::isCaptured)
                .map(save -> stoppedWith(state, save.name()))
                .or(() -> needsNoSave ? Optional.of(stoppedUnsaved(state, desired)) : Optional.empty());
    }

    Transition stopped(SandboxState state, Desired.Valid desired) {
        Optional<Verdict> obstacle = obstacle(state, desired);
        String save = obstacle.isEmpty() ? state.saveToResume() : null;
        String next = save == null ? "starts it anew" : "restores " + save;
        return state.stopped()
                .rest(obstacle.filter(any -> desired.saveOnStop() != SaveOnStop.NONE)
                        .orElse(Reason.STOPPED.because("The sandbox is stopped; state: Running " + next)));
    }

    /** The advice for a start that has failed with its save not restored. */
    static Optional<String> wayToResumeAgain(SandboxState state) {
        String advice =
                "; to try again, set state: Stopped and then Running. Deleting the Sandbox would delete its save ";
        return Optional.ofNullable(state.saveToResume()).map(advice::concat);
    }

    /** Why the next start cannot restore the save that it should. */
    Optional<Verdict> obstacle(SandboxState state, Desired.Valid desired) {
        String name = state.saveToResume();
        if (name == null) {
            return Optional.empty();
        }
        String giveUp = "set saveOnStop: none to start without it";
        if (!desired.plan().templateRevision().equals(state.start().templateRevision())) {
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
    Optional<Decision.Step> sweep(SandboxState state) {
        return observed.snapshots().values().stream()
                .filter(save -> save.belongsTo(sandbox) && !save.isTerminating())
                .filter(save -> !save.name().equals(state.saving())
                        && !save.name().equals(state.save().name()))
                .filter(save -> generationOf(save) < sandbox.generation())
                .findFirst()
                .map(Decision.DeleteSnapshot::new);
    }

    /** A snapshot that a user has made the Sandbox own has no generation, and is never swept. */
    private static long generationOf(SnapshotView save) {
        String text = save.snapshot().getMetadata().getAnnotations().getOrDefault(GENERATION_ANNOTATION, "");
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MAX_VALUE;
    }

    private static SandboxState stoppedWith(SandboxState state, @Nullable String save) {
        return state.with(SandboxState.Save.toResume(save)).stopped();
    }

    /** A save that has not been resumed yet is still the sandbox's latest state, and stays. */
    private static SandboxState stoppedUnsaved(SandboxState state, Desired.Valid desired) {
        return desired.save() == SaveOnStop.NONE ? stoppedWith(state, state.saveToResume()) : state.stopped();
    }

    private @Nullable SnapshotView own(String name) {
        SnapshotView save = observed.snapshots().get(name);
        return save != null && save.belongsTo(sandbox) ? save : null;
    }

    private SandboxSnapshot newSave(Desired.Valid desired) {
        SandboxSnapshot save = ownedSnapshot(sandbox, saveNameFor(sandbox), sandbox.name(), typeFor(desired));
        save.getMetadata().getAnnotations().put(GENERATION_ANNOTATION, Long.toString(sandbox.generation()));
        return save;
    }

    static SandboxSnapshot ownedSnapshot(Sandbox owner, String name, String source, SnapshotType type) {
        SandboxSnapshot snapshot = new SandboxSnapshot();
        snapshot.setMetadata(new ObjectMetaBuilder()
                .withName(name)
                .withNamespace(owner.getMetadata().getNamespace())
                .addToLabels(Names.SANDBOX_LABEL, owner.name())
                .withOwnerReferences(PodPlan.controlledBy(owner))
                .build());
        snapshot.setSpec(Specs.write(new SnapshotSpec(source, type, null, null)));
        return snapshot;
    }
}
