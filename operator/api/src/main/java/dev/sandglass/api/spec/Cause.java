package dev.sandglass.api.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;

/** The words for something that has happened, kept so that the conditions can repeat them once its traces have gone. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Cause(
        @JsonPropertyDescription("The reason for the conditions.")
        String reason,

        @JsonPropertyDescription("The message for the conditions.")
        String message) {}
