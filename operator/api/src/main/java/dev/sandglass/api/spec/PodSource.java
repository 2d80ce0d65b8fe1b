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

/**
 * The fields from which a sandbox's pod is made. A spec that implements this inherits their descriptions. A new one also
 * goes into the controller's PodPlan, RestoredTemplate and Revisions, and into the refusals of TemplateRules and Leases.
 */
public interface PodSource {
    String ONE_SOURCE_RULE =
            "(has(self.image) ? 1 : 0) + (has(self.podTemplate) ? 1 : 0) + (has(self.from) ? 1 : 0) == 1";
    String ONE_SOURCE_MESSAGE = "needs exactly one of image, podTemplate and from, such as image: busybox:stable";
    String IMAGE_FIELDS_RULE = "!has(self.podTemplate) || !(has(self.command) || has(self.env) || has(self.resources)"
            + " || has(self.nodeSelector) || has(self.tolerations))";
    String IMAGE_FIELDS_MESSAGE =
            "command, env, resources, nodeSelector and tolerations go with image or from; move them into podTemplate.spec";

    @JsonPropertyDescription("The image of the sandbox's one container, main. Its stdin is held open, so that a shell"
            + " or an interpreter stays up, and its exit ends the sandbox.")
    @Size(min = 1)
    @Nullable
    String image();

    @JsonPropertyDescription("Replaces the image's entrypoint and arguments. Not with podTemplate.")
    @Nullable
    List<String> command();

    @JsonPropertyDescription("The container's environment variables. Not with podTemplate.")
    @Nullable
    List<EnvVar> env();

    @JsonPropertyDescription("The container's requests and limits. Not with podTemplate.")
    @Nullable
    ResourceRequirements resources();

    @JsonPropertyDescription("Labels that the pod's node must have. Not with podTemplate.")
    @Nullable
    Map<String, String> nodeSelector();

    @JsonPropertyDescription("The pod's tolerations. Not with podTemplate.")
    @Nullable
    List<Toleration> tolerations();

    @JsonPropertyDescription("A whole pod, in place of image. It gets no ServiceAccount token and no service links"
            + " unless it asks for them.")
    @Nullable
    PodTemplateSpec podTemplate();

    /** The SandboxSnapshot that gives the pod, in place of image. */
    @Nullable
    String fromSnapshot();

    /** The Sandbox of which this one is a fork. */
    default @Nullable String fromSandbox() {
        return null;
    }

    /** Whether the pod is a copy of another, which a snapshot has recorded. */
    default boolean copies() {
        return fromSnapshot() != null || fromSandbox() != null;
    }

    @JsonPropertyDescription("The guest's wall clock, shared by all containers. Without it the guest has the node's.")
    @Nullable
    ClockSpec clock();

    @JsonPropertyDescription(
            "Cluster is the pod's network. None is loopback only, whatever the CNI. Internet is DNS"
                    + " and public addresses, if the CNI enforces NetworkPolicies. The default is Cluster, or that of the source in from.")
    @Nullable
    Network network();
}
