package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;

/** The runsc that made a capture. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record EngineInfo(
        @JsonPropertyDescription("The version of runsc.") String version,

        @JsonPropertyDescription("The digest of the engine.")
        String digest) {}
