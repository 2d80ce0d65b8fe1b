package dev.sandglass.node.snapshot;

import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.sandbox.Suspension;
import dev.sandglass.node.snapshot.data.CaptureGuard;
import dev.sandglass.node.snapshot.files.GuestContainer;
import dev.sandglass.node.snapshot.memory.Checkpoint;
import dev.sandglass.node.snapshot.memory.CheckpointWriter;
import dev.sandglass.node.snapshot.memory.ForwardedPorts;
import dev.sandglass.node.snapshot.memory.NotRestorableException;
import dev.sandglass.node.snapshot.memory.SpecCheck2024;
import dev.sandglass.node.snapshot.store.StagedSnapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checkpoints a whole sandbox. That suspends it without freezing it, and a paused one stays as it is. */
final class MemoryCapture {
    /** An exec probe that is under way gets these two chances to end. New commands wait for the capture. */
    private static final List<Duration> RETRIES = List.of(Duration.ofSeconds(1), Duration.ofSeconds(5));

    private final Containers containers;
    private final CheckpointWriter checkpoints;

    MemoryCapture(Containers containers, CheckpointWriter checkpoints) {
        this.containers = containers;
        this.checkpoints = checkpoints;
    }

    CaptureFacts run(CaptureSource source, StagedSnapshot staged) throws IOException {
        SpecCheck2024.requireAbsent(source.engine().version());
        Map<String, GuestContainer> running = settled(source);
        Set<String> longRunning = Containers.longRunningIn(source.pod());
        if (!running.keySet().equals(longRunning)) {
            throw new NotRestorableException(
                    "the containers " + running.keySet() + " are running instead of " + longRunning,
                    "wait until all run and no debugger does");
        }
        ForwardedPorts.disconnect(source.sandbox().suspension().folder());
        Optional<ProbeBudget> budget = ProbeBudget.of(source.pod());
        CaptureGuard probes = budget.isPresent()
                ? budget.get()
                        .minus(checkpoints.timeToCallOff(
                                source.pod(), source.sandbox().clock().sentry()))
                        .watch()
                : () -> {};
        for (Duration delay : source.sandbox().suspension().isPaused() ? List.<Duration>of() : RETRIES) {
            try {
                return attempt(source, running, staged, probes);
            } catch (NotRestorableException perhapsPassing) {
                Deadline.sleep(delay);
            }
        }
        try {
            return attempt(source, running, staged, probes);
        } catch (NotRestorableException e) {
            throw Checkpoint.withProcesses(staged.folder(), e);
        }
    }

    private Map<String, GuestContainer> settled(CaptureSource source) throws IOException {
        if (source.sandbox().suspension().isHeld()) {
            throw new Suspension.HeldException();
        }
        return containers.of(source.sandbox().record());
    }

    private CaptureFacts attempt(
            CaptureSource source, Map<String, GuestContainer> running, StagedSnapshot staged, CaptureGuard probes)
            throws IOException {
        staged.clear();
        CaptureFacts facts = CaptureFacts.of(SnapshotType.MEMORY, source, null, running.keySet());
        checkpoints.write(containers.runscOf(source.sandbox().record()), staged, probes);
        if (!settled(source).equals(running)) {
            throw new Suspension.HeldException();
        }
        Checkpoint.requireRestorable(staged.folder(), running.keySet());
        return facts;
    }
}
