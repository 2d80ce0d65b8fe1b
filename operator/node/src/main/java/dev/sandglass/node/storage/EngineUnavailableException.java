package dev.sandglass.node.storage;

import java.io.IOException;

/** The engine that captured a snapshot is not to be had on this node. Another try will not help. */
public final class EngineUnavailableException extends IOException {
    EngineUnavailableException(SnapshotId id, String digest, String cause) {
        super("snapshot %s needs the engine that captured it, %s, but %s; take a new snapshot"
                .formatted(id, digest, cause));
    }
}
