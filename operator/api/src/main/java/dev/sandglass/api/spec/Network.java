package dev.sandglass.api.spec;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What a guest can reach. */
public enum Network {
    @JsonProperty("Cluster")
    CLUSTER,
    @JsonProperty("None")
    NONE,
    @JsonProperty("Internet")
    INTERNET
}
