package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What a Sandbox keeps when it is stopped. */
public enum SaveOnStop {
    @JsonProperty("filesystem")
    FILESYSTEM,
    @JsonProperty("memory")
    MEMORY,
    @JsonProperty("none")
    NONE
}
