package dev.sandglass.node.storage;

/** The engine that captured a snapshot is not to be had on this node. */
public final class EngineUnavailableException extends LastingException {
    EngineUnavailableException(SnapshotId id, String digest, String causeAndWayOut) {
        super("snapshot %s needs the engine that captured it, %s, but %s".formatted(id, digest, causeAndWayOut));
    }
}
