package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.node.NodeReport;
import org.jspecify.annotations.Nullable;

/** A node's answer to a {@link CaptureOrder}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record CaptureReport(
        @JsonPropertyDescription("What was saved.") @Nullable
        Captured captured,

        @JsonPropertyDescription("Alone: why the capture has failed for good. Beside captured: why its data is lost.")
        NodeReport.@Nullable Failure failure) {
    boolean isComplete() {
        return captured == null ? failure != null : captured.isComplete();
    }
}
