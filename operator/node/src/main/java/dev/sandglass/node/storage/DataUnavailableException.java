package dev.sandglass.node.storage;

import java.io.IOException;

/** A snapshot's data is missing, damaged or not for this agent to read. Another try will not help. */
public final class DataUnavailableException extends IOException {
    DataUnavailableException(SnapshotId id, String cause) {
        super("the data of snapshot " + id + " cannot be used: " + cause);
    }
}
