package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.spec.Cause;
import org.jspecify.annotations.Nullable;

/** What the controller must remember of a Sandbox beside the other fields of its status. The first release had none. */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonIgnoreProperties(ignoreUnknown = true)
public record LifecycleStatus(
        @JsonPropertyDescription("Why the Sandbox has finished, or why its pod is being replaced.") @Nullable
        Cause cause,

        @JsonPropertyDescription("Whether the Sandbox has failed because its pod was lost.")
        boolean podLost,

        @JsonPropertyDescription("Whether the node has applied another clock or network than the start asked for.")
        boolean clockMismatch,

        @JsonPropertyDescription("Since when the pod or the save could not be created, in real time.") @Nullable
        String refusedSince,

        @JsonPropertyDescription("The id of the saveOnce whose stop is over.") @Nullable
        String usedSaveOnce) {}
