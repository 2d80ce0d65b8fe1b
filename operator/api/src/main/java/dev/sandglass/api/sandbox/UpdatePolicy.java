package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonProperty;

/** When an edit of the pod's fields or the clock takes effect. */
public enum UpdatePolicy {
    @JsonProperty("OnNextStart")
    ON_NEXT_START,
    @JsonProperty("Recreate")
    RECREATE,
    /** Applies offset, start and pause to the running sandbox. Other edits wait for the next start. */
    @JsonProperty("InPlace")
    IN_PLACE
}
