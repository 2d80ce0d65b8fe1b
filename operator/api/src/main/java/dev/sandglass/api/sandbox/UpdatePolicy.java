package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonProperty;

/** When an edit of the pod's fields or the clock takes effect. */
public enum UpdatePolicy {
    @JsonProperty("OnNextStart")
    ON_NEXT_START,
    @JsonProperty("Recreate")
    RECREATE
}
