package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Where a Sandbox is in its life. */
public enum Phase {
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("Running")
    RUNNING,
    @JsonProperty("Paused")
    PAUSED,
    @JsonProperty("Stopped")
    STOPPED,
    @JsonProperty("Completed")
    COMPLETED,
    @JsonProperty("Expired")
    EXPIRED,
    @JsonProperty("Failed")
    FAILED
}
