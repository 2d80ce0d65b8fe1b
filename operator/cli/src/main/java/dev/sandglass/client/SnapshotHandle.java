package dev.sandglass.client;

import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.TemporaryResources;
import java.time.Instant;

/** A captured SandboxSnapshot, which {@link SandboxRequest#fromSnapshot} restores. It outlives its sandbox. */
public final class SnapshotHandle implements AutoCloseable {
    private final TemporaryResources temporaries;
    private final Resource snapshot;

    SnapshotHandle(TemporaryResources temporaries, Resource snapshot) {
        this.temporaries = temporaries;
        this.snapshot = snapshot;
    }

    public String name() {
        return snapshot.name();
    }

    /** The guest's time at the capture. */
    public Instant guestTime() {
        return Instant.parse(snapshot.text("/status/guestTime"));
    }

    /**
     * Lets the snapshot last when this handle and its client are closed, or the client dies.
     *
     * @throws SandglassException if the cluster cannot be told, or the snapshot has gone. It is not kept then
     */
    public void keep() {
        temporaries.keep(snapshot);
    }

    /** Deletes the snapshot, unless it is kept. Sandboxes that were restored from it run on. */
    @Override
    public void close() {
        temporaries.delete(snapshot);
    }

    @Override
    public String toString() {
        return snapshot.toString();
    }
}
