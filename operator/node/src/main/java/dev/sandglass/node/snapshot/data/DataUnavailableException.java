package dev.sandglass.node.snapshot.data;

/** A snapshot's data is missing, damaged or not for this agent to read. */
public final class DataUnavailableException extends NonRetryableException {
    public DataUnavailableException(SnapshotId id, String cause) {
        super("the data of snapshot " + id + " cannot be used: " + cause);
    }
}
