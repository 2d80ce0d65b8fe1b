package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.PodSource;
import dev.sandglass.api.spec.TemplateSchema;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a user asks of a Sandbox. Unknown fields are kept, so that they stall it even where validation is off. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "has(self.image) != has(self.podTemplate)",
        message = "needs exactly one of image and podTemplate, such as image: busybox:stable")
@ValidationRule(value = PodSource.IMAGE_FIELDS_RULE, message = PodSource.IMAGE_FIELDS_MESSAGE)
@PreserveUnknownFields
public record SandboxSpec(
        @Nullable String image,
        @Nullable List<String> command,
        @Nullable List<EnvVar> env,
        @Nullable ResourceRequirements resources,
        @Nullable Map<String, String> nodeSelector,
        @Nullable List<Toleration> tolerations,
        @SchemaFrom(type = TemplateSchema.class) @Nullable PodTemplateSpec podTemplate,
        @Nullable ClockSpec clock,
        @Nullable Network network,

        @JsonPropertyDescription("When an edit of the clock or the pod's fields takes effect: OnNextStart (the default)"
                + " leaves the sandbox running with UpToDate=False; Recreate restarts it at once.")
        @Nullable
        UpdatePolicy updatePolicy,

        @JsonPropertyDescription("What follows when the pod is deleted or evicted, or its node is gone: Replace (the"
                + " default) starts anew from the spec; Fail ends the Sandbox.")
        @Nullable
        PodLostPolicy onPodLost)
        implements PodSource {}
