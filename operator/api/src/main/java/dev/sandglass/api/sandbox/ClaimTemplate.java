package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A volume that a Sandbox keeps from pod to pod. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@PreserveUnknownFields
public record ClaimTemplate(
        @JsonPropertyDescription("The claim's metadata.") @Required
        Metadata metadata,

        @JsonPropertyDescription("Where the first container has it. The default is /NAME, unless a container of the"
                + " template mounts the volume NAME.")
        @Size(max = 4096)
        @Pattern("^/.+$")
        @Nullable
        String mountPath,

        @JsonPropertyDescription("As in a PersistentVolumeClaim. The default of accessModes is ReadWriteOnce.")
        @Required
        PersistentVolumeClaimSpec spec) {
    public static final int MAX_COUNT = 16;

    /** What a claim takes of a resource's metadata. */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Metadata(
            @JsonPropertyDescription("The volume's name in the pod. The claim is named NAME-SANDBOX.")
            @Required
            @Size(max = 63)
            @Pattern(Port.DNS_LABEL)
            String name,

            @JsonPropertyDescription("The claim's labels.") @Nullable
            Map<String, String> labels,

            @JsonPropertyDescription("The claim's annotations.") @Nullable
            Map<String, String> annotations) {}

    public String name() {
        return metadata.name();
    }
}
