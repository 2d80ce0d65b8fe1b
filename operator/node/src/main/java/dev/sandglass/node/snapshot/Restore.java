package dev.sandglass.node.snapshot;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.Platform;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.sandbox.SandboxFeature;
import dev.sandglass.node.sandbox.SandboxRecord;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.memory.Checkpoint;
import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import dev.sandglass.node.snapshot.store.OpenSnapshot;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A snapshot whose data has been checked, for a sandbox that is being created. */
public final class Restore implements Closeable {
    private final SnapshotId id;
    private final OpenSnapshot opened;
    private final CaptureFacts facts;
    private boolean handedOn;

    Restore(SnapshotId id, OpenSnapshot opened, CaptureFacts facts) {
        this.id = id;
        this.opened = opened;
        this.facts = facts;
    }

    /** The engine that the sandbox must run on; empty if any will do. */
    public Optional<Engine> engine() {
        return opened.engine();
    }

    /** Likewise. Systrap rewrites the system calls in a guest's code, which then crashes on any other platform. */
    public Optional<Platform> platform() {
        return Optional.ofNullable(facts.platform());
    }

    /** Those of the source, if its memory is restored. */
    public Optional<Set<SandboxFeature>> features() {
        return facts.type() == SnapshotType.MEMORY ? Optional.of(facts.features()) : Optional.empty();
    }

    public SandboxRecord.Origin origin() {
        return new SandboxRecord.Origin(id.name(), id.uid(), facts.containers());
    }

    /** Saved processes keep their time zone, and may hold its file. */
    public @Nullable ZoneId timeZone(@Nullable ZoneId asked) throws RestoreFailedException {
        if (facts.type() != SnapshotType.MEMORY) {
            return asked;
        }
        if (asked != null && !asked.equals(facts.timeZone())) {
            throw new RestoreFailedException(
                    NodeReport.Failure.RESTORE_FAILED,
                    "its processes cannot take on the time zone " + asked
                            + "; remove timeZone, or restore a filesystem snapshot");
        }
        return facts.timeZone();
    }

    /** Where the captured clock was. */
    public GuestClock.Continuation continuation() throws IOException {
        boolean isMemory = facts.type() == SnapshotType.MEMORY;
        Duration advanced = Optional.ofNullable(facts.clock())
                .map(AppliedClock::advancedSeconds)
                .map(Durations::ofSeconds)
                .orElse(Duration.ZERO);
        try {
            return new GuestClock.Continuation(
                    isMemory ? Checkpoint.savedAt(opened.folder()) : facts.guestTime(), advanced, isMemory);
        } catch (StateFileException e) {
            throw new RestoreFailedException(NodeReport.Failure.RESTORE_FAILED, Causes.of(e));
        }
    }

    CaptureFacts facts() {
        return facts;
    }

    /** Keeps the data past {@link #close}, for the caller to release. */
    OpenSnapshot handOn() {
        handedOn = true;
        return opened;
    }

    @Override
    public void close() {
        if (!handedOn) {
            opened.close();
        }
    }
}
