package dev.sandglass.node.snapshot;

import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.node.checkpoint.Checkpoint;
import dev.sandglass.node.checkpoint.NotRestorableException;
import dev.sandglass.node.engine.Runsc;
import dev.sandglass.node.files.GuestContainer;
import dev.sandglass.node.host.Causes;
import dev.sandglass.node.host.Deadline;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.sandbox.RunningSandbox;
import dev.sandglass.node.sandbox.Suspension;
import dev.sandglass.node.storage.Draft;
import dev.sandglass.node.storage.TooLargeException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checkpoints a whole sandbox. That suspends it without freezing it, and a paused one stays as it is. */
final class MemoryCapture {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration TIMEOUT = Duration.ofHours(1);

    /** An exec probe that is under way gets these two chances to end. New commands wait for the capture. */
    private static final List<Duration> RETRIES = List.of(Duration.ofSeconds(1), Duration.ofSeconds(5));

    private final Containers containers;

    MemoryCapture(Containers containers) {
        this.containers = containers;
    }

    CaptureFacts run(CaptureSource source, Draft draft) throws IOException {
        SpecCheck2024.requireAbsent(source.engine().version());
        Map<String, GuestContainer> running = settled(source);
        Set<String> lasting = Containers.lastingIn(source.pod());
        if (!running.keySet().equals(lasting)) {
            throw new NotRestorableException(
                    "the containers " + running.keySet() + " are running instead of " + lasting,
                    "wait until all run and no debugger does");
        }
        for (Duration delay : source.sandbox().suspension().isPaused() ? List.<Duration>of() : RETRIES) {
            try {
                return attempt(source, running, draft);
            } catch (NotRestorableException perhapsPassing) {
                Deadline.sleep(delay);
            }
        }
        return attempt(source, running, draft);
    }

    private Map<String, GuestContainer> settled(CaptureSource source) throws IOException {
        if (source.sandbox().suspension().isHeld()) {
            throw new Suspension.HeldException();
        }
        return containers.of(source.sandbox().record());
    }

    private CaptureFacts attempt(CaptureSource source, Map<String, GuestContainer> running, Draft draft)
            throws IOException {
        draft.clear();
        RunningSandbox sandbox = source.sandbox();
        CaptureFacts facts = CaptureFacts.of(SnapshotType.MEMORY, sandbox, null, source.engine(), running.keySet());
        checkpoint(containers.runscOf(sandbox.record()), draft);
        if (!settled(source).equals(running)) {
            throw new Suspension.HeldException();
        }
        Checkpoint.requireRestorable(draft.folder(), running.keySet());
        return facts;
    }

    private static void checkpoint(Runsc runsc, Draft draft) throws IOException {
        Deadline deadline = Deadline.after(TIMEOUT);
        TooLargeException tooLarge = null;
        try (Host.Running running =
                runsc.start("checkpoint", "--leave-running", "--compression=none", "--image-path=" + draft.folder())) {
            while (!running.endsWithin(POLL) && !deadline.hasPassed()) {
                if (tooLarge == null && draft.room() < 0) {
                    tooLarge = draft.tooLarge();
                }
                // Nothing stops the sentry once it has begun, but what it writes need not stay on the disk.
                if (tooLarge != null) {
                    truncate(draft.folder());
                }
            }
            if (tooLarge != null) {
                throw tooLarge;
            }
            running.output(Duration.ZERO);
        } catch (IOException e) {
            throw explained(e);
        }
    }

    private static IOException explained(IOException failure) {
        return Causes.of(failure).contains("deleted and invalidated dentries")
                ? new NotRestorableException("a process holds a deleted file on a volume or in /dev/shm", "close it")
                : failure;
    }

    private static void truncate(Path folder) throws IOException {
        for (Path file : FileTree.list(folder)) {
            FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)
                    .close();
        }
    }
}
