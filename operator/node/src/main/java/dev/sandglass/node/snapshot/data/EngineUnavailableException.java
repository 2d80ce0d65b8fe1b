package dev.sandglass.node.snapshot.data;

/** The engine that captured a snapshot is not to be had on this node. */
public final class EngineUnavailableException extends NonRetryableException {
    public EngineUnavailableException(SnapshotId id, String digest, String causeAndWayOut) {
        super("snapshot %s needs the engine that captured it, %s, but %s".formatted(id, digest, causeAndWayOut));
    }
}
