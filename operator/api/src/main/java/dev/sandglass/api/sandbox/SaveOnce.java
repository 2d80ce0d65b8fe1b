package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** What one stop saves. Nobody has to take it out of the spec afterwards, so an interrupted client leaves no harm. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@PreserveUnknownFields
public record SaveOnce(
        @JsonPropertyDescription("What to save: filesystem, memory or none.") @Required @Nullable
        SaveOnStop type,

        @JsonPropertyDescription("Any text that is new for this stop, such as the time.")
        @Required
        @Size(min = 1, max = 64)
        @Nullable
        String id) {}
