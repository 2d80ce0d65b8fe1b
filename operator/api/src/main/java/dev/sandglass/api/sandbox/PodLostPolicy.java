package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What follows when a Sandbox's pod is deleted or evicted, or its node is gone. */
public enum PodLostPolicy {
    @JsonProperty("Replace")
    REPLACE,
    @JsonProperty("Fail")
    FAIL
}
