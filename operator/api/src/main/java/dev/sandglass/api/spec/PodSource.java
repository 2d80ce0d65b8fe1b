package dev.sandglass.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.ClockSpec;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields from which a sandbox's pod is made. A spec that implements this inherits their descriptions. */
public interface PodSource {
    String IMAGE_FIELDS_RULE = "!has(self.podTemplate) || !(has(self.command) || has(self.env) || has(self.resources)"
            + " || has(self.nodeSelector) || has(self.tolerations))";
    String IMAGE_FIELDS_MESSAGE =
            "command, env, resources, nodeSelector and tolerations go with image; move them into podTemplate.spec";

    @JsonPropertyDescription("The image of the sandbox's one container, main. Its stdin is held open, so that a shell"
            + " or an interpreter stays up, and its exit ends the sandbox. Not with podTemplate.")
    @Size(min = 1)
    @Nullable
    String image();

    @JsonPropertyDescription("Replaces the image's entrypoint and arguments. Only with image.")
    @Nullable
    List<String> command();

    @JsonPropertyDescription("The container's environment variables. Only with image.")
    @Nullable
    List<EnvVar> env();

    @JsonPropertyDescription("The container's requests and limits. Only with image.")
    @Nullable
    ResourceRequirements resources();

    @JsonPropertyDescription("Labels that the pod's node must have. Only with image.")
    @Nullable
    Map<String, String> nodeSelector();

    @JsonPropertyDescription("The pod's tolerations. Only with image.")
    @Nullable
    List<Toleration> tolerations();

    @JsonPropertyDescription("A whole pod, in place of image. It gets no ServiceAccount token and no service links"
            + " unless it asks for them.")
    @Nullable
    PodTemplateSpec podTemplate();

    @JsonPropertyDescription("The guest's wall clock, shared by all containers. Without it the guest has the node's.")
    @Nullable
    ClockSpec clock();

    @JsonPropertyDescription("Cluster (the default) is the pod's network. None is loopback only, whatever the CNI.")
    @Nullable
    Network network();
}
