package dev.sandglass.api.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.node.Names;

/** A new beginning of a ttl. The controller dates it, so a client's own clock does not matter. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Renewal(
        @JsonPropertyDescription("The value of the annotation " + Names.RENEWAL_ANNOTATION + ".")
        String id,

        @JsonPropertyDescription("When the controller first saw that value, in real time.")
        String at) {}
