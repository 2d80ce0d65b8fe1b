package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What a user wants a Sandbox to be doing. */
public enum State {
    @JsonProperty("Running")
    RUNNING,
    @JsonProperty("Paused")
    PAUSED,
    @JsonProperty("Stopped")
    STOPPED
}
