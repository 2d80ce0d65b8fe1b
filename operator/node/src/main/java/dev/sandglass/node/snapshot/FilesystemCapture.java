package dev.sandglass.node.snapshot;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.node.sandbox.RunningSandbox;
import dev.sandglass.node.sandbox.Suspension;
import dev.sandglass.node.snapshot.data.CaptureGuard;
import dev.sandglass.node.snapshot.files.ArchiveTooLargeException;
import dev.sandglass.node.snapshot.files.FileSnapshots;
import dev.sandglass.node.snapshot.files.GuestContainer;
import dev.sandglass.node.snapshot.store.StagedSnapshot;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Saves each container's changed files while its processes are halted, and leaves the sandbox as it found it. */
final class FilesystemCapture {
    private final Containers containers;
    private final FileSnapshots files;

    FilesystemCapture(Containers containers, FileSnapshots files) {
        this.containers = containers;
        this.files = files;
    }

    CaptureFacts run(CaptureSource source, @Nullable PauseMode override, StagedSnapshot staged, CaptureGuard wanted)
            throws IOException {
        CaptureGuard probes =
                ProbeBudget.of(source.pod()).map(ProbeBudget::watch).orElse(() -> {});
        CaptureGuard guard = () -> {
            wanted.check();
            probes.check();
        };
        guard.check();
        staged.clear();
        RunningSandbox sandbox = source.sandbox();
        Suspension suspension = sandbox.suspension();
        boolean wasPaused = suspension.isPaused();
        boolean wasFrozen = wasPaused && sandbox.clock().state().frozen();
        // A capture never thaws a sandbox that its owner has frozen.
        PauseMode mode = wasFrozen
                ? PauseMode.FREEZE
                : sandbox.possible(Objects.requireNonNullElse(override, sandbox.pauseMode()));
        suspension.pause(mode);
        try {
            return save(source, mode, staged, guard);
        } finally {
            if (wasPaused && suspension.isPaused()) {
                suspension.pause(wasFrozen ? PauseMode.FREEZE : PauseMode.CONTINUE);
            } else {
                suspension.resume();
            }
        }
    }

    private CaptureFacts save(CaptureSource source, PauseMode mode, StagedSnapshot staged, CaptureGuard guard)
            throws IOException {
        RunningSandbox sandbox = source.sandbox();
        Map<String, GuestContainer> running = containers.of(sandbox.record());
        sandbox.suspension()
                .halt(running.values().stream().map(GuestContainer::id).toList());
        running.keySet().retainAll(Containers.longRunningIn(source.pod()));
        if (running.isEmpty()) {
            throw new IOException("none of the pod's containers is running");
        }
        for (String container : containers.dueFilesAtRestart(source)) {
            if (!running.containsKey(container)) {
                throw new IOException("the container " + container
                        + " is not running, so the files that it was restored with would be lost; wait until it runs");
            }
        }
        CaptureFacts facts = CaptureFacts.of(SnapshotType.FILESYSTEM, source, mode, running.keySet());
        for (Map.Entry<String, GuestContainer> container : running.entrySet()) {
            long room = staged.room();
            try {
                files.capture(
                        container.getValue(), CaptureFacts.archiveIn(staged.folder(), container.getKey()), room, guard);
            } catch (ArchiveTooLargeException e) {
                throw e.isOverCallersLimit() ? staged.tooLarge() : e;
            }
        }
        // The launcher wakes a sandbox in which a container must start or end.
        if (!sandbox.suspension().isHalted()) {
            throw new Suspension.HeldException();
        }
        return facts;
    }
}
