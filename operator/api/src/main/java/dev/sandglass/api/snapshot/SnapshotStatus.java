package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.spec.Cause;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.api.spec.ResourceStatus;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of a SandboxSnapshot. The node writes {@code report}, and the controller all else. */
@JsonClassDescription("What has been captured.")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
public record SnapshotStatus(
        @JsonPropertyDescription("Where the snapshot is in its life.")
        @JsonFormat(with = JsonFormat.Feature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
        @Nullable
        SnapshotPhase phase,

        @JsonPropertyDescription("When it was captured, in real time.") @Nullable
        String capturedAt,

        @JsonPropertyDescription("The guest's time at the capture.") @Nullable
        String guestTime,

        @JsonPropertyDescription("Where the data is: Node, where only that node restores it, or Bucket.") @Nullable
        String storage,

        @JsonPropertyDescription("The node that captured it.") @Nullable
        String nodeName,

        @JsonPropertyDescription("The size of the data.") @Nullable
        Long sizeBytes,

        @JsonPropertyDescription("The digest by which the data is checked before use.") @Nullable
        String digest,

        @JsonPropertyDescription("The engine that captured it. A memory snapshot restores on no other.") @Nullable
        EngineInfo engine,

        @JsonPropertyDescription("The features that a processor needs to restore a memory snapshot.") @Nullable
        String cpuFeatures,

        @JsonPropertyDescription("The clock in force at the capture: a record, never applied again.") @Nullable
        AppliedClock clock,

        @JsonPropertyDescription("The source's pod template, without its node and its clock.") @Nullable
        JsonNode podTemplate,

        @JsonPropertyDescription("The source's network, which a restore has unless it names its own.")
        @JsonFormat(with = JsonFormat.Feature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
        @Nullable
        Network network,

        @JsonPropertyDescription("The latest renewal of the ttl.") @Nullable
        Renewal renewal,

        @JsonPropertyDescription("When the ttl runs out, in real time.") @Nullable
        String expiresAt,

        @JsonPropertyDescription("Internal: why it has failed.") @Nullable
        Cause failure,

        @JsonPropertyDescription("Internal: what the controller has asked of the node.") @Nullable
        CaptureOrder order,

        @JsonPropertyDescription("Internal: what the node has answered.") @Nullable
        CaptureReport report,

        @JsonPropertyDescription("The generation that this status describes; -1 until the controller has seen one.")
        @Default("-1")
        long observedGeneration,

        @JsonPropertyDescription("Ready, Reconciling and Stalled.")
        List<Condition> conditions)
        implements ResourceStatus {

    /** The status of a snapshot that the controller has not seen. */
    public static final SnapshotStatus UNSEEN = new SnapshotStatus(
            null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, -1,
            List.of());

    public SnapshotStatus {
        conditions = conditions == null ? List.of() : List.copyOf(conditions);
        podTemplate = podTemplate == null || podTemplate.isNull() ? null : podTemplate;
    }
}
