package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** What the controller asks of the source's node. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record CaptureOrder(
        @JsonPropertyDescription("The source's pod.") String podName,
        @JsonPropertyDescription("The UID of that pod.") String podUid,

        @JsonPropertyDescription("What to save.")
        @JsonFormat(with = JsonFormat.Feature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
        SnapshotType type,

        @JsonPropertyDescription("freeze or continue, if it overrides the source's mode for this capture.") @Nullable
        String pause) {
    boolean isComplete() {
        return podName != null && podUid != null && type != null;
    }
}
