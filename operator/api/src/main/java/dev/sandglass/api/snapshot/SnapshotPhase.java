package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Where a snapshot is in its life. */
public enum SnapshotPhase {
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("Capturing")
    CAPTURING,
    @JsonProperty("Ready")
    READY,
    @JsonProperty("Failed")
    FAILED
}
