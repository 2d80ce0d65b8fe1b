package dev.sandglass.api.pool;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What a warm member does until it is leased. */
public enum Idle {
    @JsonProperty("Running")
    RUNNING,
    @JsonProperty("Frozen")
    FROZEN
}
