package dev.sandglass.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.node.Names;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;

/**
 * The part of a pod template that the CRD describes: what its rules need. The rest is kept as written and checked by
 * the API server when the pod is created, so the CRD stays small and takes the pod fields of any Kubernetes version.
 */
@PreserveUnknownFields
public record TemplateSchema(
        @JsonPropertyDescription("The pod's labels and annotations.") @PreserveUnknownFields
        Metadata metadata,

        @JsonPropertyDescription("A pod's spec; see kubectl explain pod.spec.") @PreserveUnknownFields @Required
        Spec spec) {

    private static final String RESERVED_KEY = "k.startsWith('dev.gvisor.') || k.startsWith('" + Names.PREFIX + "')";
    private static final String RESERVED_MESSAGE =
            "dev.gvisor.* and sandglass.dev/* keys are reserved; remove them, and set spec.clock or spec.network";
    private static final String HOST_MESSAGE = "would share a namespace with the node; remove it";

    @ValidationRule(
            value = "!has(self.labels) || !self.labels.exists(k, " + RESERVED_KEY + ")",
            fieldPath = ".labels",
            message = RESERVED_MESSAGE)
    @ValidationRule(
            value = "!has(self.annotations) || !self.annotations.exists(k, " + RESERVED_KEY + ")",
            fieldPath = ".annotations",
            message = RESERVED_MESSAGE)
    record Metadata(
            @JsonPropertyDescription("The pod's labels.") @Size(max = 256)
            Map<String, String> labels,

            @JsonPropertyDescription("The pod's annotations.") @Size(max = 256)
            Map<String, String> annotations) {}

    @ValidationRule(
            value = "!has(self.hostNetwork) || !self.hostNetwork",
            fieldPath = ".hostNetwork",
            message = HOST_MESSAGE)
    @ValidationRule(value = "!has(self.hostPID) || !self.hostPID", fieldPath = ".hostPID", message = HOST_MESSAGE)
    @ValidationRule(value = "!has(self.hostIPC) || !self.hostIPC", fieldPath = ".hostIPC", message = HOST_MESSAGE)
    @ValidationRule(
            value = "!has(self.runtimeClassName) || self.runtimeClassName == '" + Names.RUNTIME_CLASS + "'",
            fieldPath = ".runtimeClassName",
            message = "would ignore the clock; remove it, or write " + Names.RUNTIME_CLASS)
    record Spec(
            @JsonPropertyDescription("The pod's containers.") @Required @Size(min = 1, max = 64)
            List<Container> containers,

            @JsonPropertyDescription("The pod's init containers.") @Size(max = 64)
            List<Container> initContainers,

            @JsonPropertyDescription("Refused if true.") boolean hostNetwork,
            @JsonPropertyDescription("Refused if true.") boolean hostPID,
            @JsonPropertyDescription("Refused if true.") boolean hostIPC,

            @JsonPropertyDescription("Always " + Names.RUNTIME_CLASS + "; may be left out.")
            String runtimeClassName) {}

    @PreserveUnknownFields
    record Container(
            @JsonPropertyDescription("The container's name.") @Required
            String name,

            @JsonPropertyDescription("The container's image.") @Required
            String image,

            @JsonPropertyDescription("The container's security options.") @PreserveUnknownFields
            SecurityContext securityContext) {}

    @ValidationRule(
            value = "!has(self.privileged) || !self.privileged",
            fieldPath = ".privileged",
            message = "would give the sandbox the node's devices; remove it, and add the capabilities that it needs")
    record SecurityContext(
            @JsonPropertyDescription("Refused if true.") boolean privileged) {}
}
