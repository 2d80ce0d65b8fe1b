package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.ClockRules;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.PodSource;
import dev.sandglass.api.spec.TemplateSchema;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a user asks of a Sandbox. Unknown fields are kept, so that they stall it even where validation is off. */
@JsonClassDescription("What to run, and on which clock.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = PodSource.ONE_SOURCE_RULE, message = PodSource.ONE_SOURCE_MESSAGE)
@ValidationRule(
        value = "has(self.from) ? has(oldSelf.from) && self.from == oldSelf.from : !has(oldSelf.from)",
        fieldPath = ".from",
        message = "is immutable; create another Sandbox")
@ValidationRule(
        value = "has(self.volumeClaimTemplates) ? has(oldSelf.volumeClaimTemplates)"
                + " && self.volumeClaimTemplates == oldSelf.volumeClaimTemplates : !has(oldSelf.volumeClaimTemplates)",
        fieldPath = ".volumeClaimTemplates",
        message = "is immutable; to enlarge a volume, edit its PersistentVolumeClaim")
@ValidationRule(
        value = SandboxSpec.IS_NO_LEASE + " || !has(self.volumeClaimTemplates)",
        fieldPath = ".volumeClaimTemplates",
        message = SandboxSpec.LEASE_CLAIMS)
@ValidationRule(value = PodSource.IMAGE_FIELDS_RULE, message = PodSource.IMAGE_FIELDS_MESSAGE)
@ValidationRule(
        value = SandboxSpec.IS_NO_LEASE
                + " || !has(self.clock) || !has(self.clock.timeZone) && !has(self.clock.onRestore)",
        fieldPath = ".clock",
        message = SandboxSpec.LEASE_CLOCK)
@ValidationRule(
        value = SandboxSpec.IS_NO_LEASE + " || !(has(self.command) || has(self.env) || has(self.resources)"
                + " || has(self.nodeSelector) || has(self.tolerations) || has(self.network))",
        message = SandboxSpec.LEASE_TEMPLATE)
@ValidationRule(
        value = SandboxSpec.IS_NO_LEASE + " || !has(self.state) || self.state != 'Stopped'",
        fieldPath = ".state",
        message = SandboxSpec.LEASE_STOPPED)
@PreserveUnknownFields
public record SandboxSpec(
        @Nullable String image,
        @Nullable List<String> command,
        @Nullable List<EnvVar> env,
        @Nullable ResourceRequirements resources,
        @Nullable Map<String, String> nodeSelector,
        @Nullable List<Toleration> tolerations,
        @SchemaFrom(type = TemplateSchema.class) @Nullable PodTemplateSpec podTemplate,

        @JsonPropertyDescription("Where to start from, in place of image. It cannot be changed.") @Nullable
        From from,

        @Nullable ClockSpec clock,
        @Nullable Network network,

        @JsonPropertyDescription(
                "Gives the Sandbox a Service of its name, with these ports. An edit acts at once. On a lease it replaces the pool's.")
        @Size(max = Port.MAX_COUNT)
        @Nullable
        List<Port> ports,

        @JsonPropertyDescription(
                "Volumes that outlive a stop or a lost pod, and are deleted with the Sandbox. It cannot be changed.")
        @Size(max = ClaimTemplate.MAX_COUNT)
        @Nullable
        List<ClaimTemplate> volumeClaimTemplates,

        @JsonPropertyDescription("Running (the default); Paused, which keeps the sandbox in memory; or Stopped, which"
                + " saves it and releases its pod.")
        @Nullable
        State state,

        @JsonPropertyDescription("What Stopped saves for the next start: filesystem (the default), memory or none.")
        @Nullable
        SaveOnStop saveOnStop,

        @JsonPropertyDescription("Overrides saveOnStop for one stop. Set it in the same edit as state: Stopped. It is"
                + " used up as soon as the state is another.")
        @Nullable
        SaveOnce saveOnce,

        @JsonPropertyDescription(
                "When an edit of the pod's fields, or of the clock's offset, start, pause or follow, takes effect:"
                        + " OnNextStart (the default) leaves the sandbox running with UpToDate=False; Recreate restarts it at once;"
                        + " InPlace sets the running clock, and lets other edits wait.")
        @Nullable
        UpdatePolicy updatePolicy,

        @JsonPropertyDescription("What follows when the pod is deleted or evicted, or its node is gone: Replace (the"
                + " default) starts anew from the spec; Fail ends the Sandbox. A lease always fails.")
        @Nullable
        PodLostPolicy onPodLost,

        @SchemaFrom(type = IntOrString.class) @Nullable String startTimeout,
        @SchemaFrom(type = IntOrString.class) @Nullable String ttl,
        @SchemaFrom(type = IntOrString.class) @Nullable String deleteAfterFinished)
        implements PodSource {
    public static final String LEASE_CLOCK =
            "has timeZone or onRestore, which act at a start, but a lease's member has started; set them on the pool";
    public static final String LEASE_TEMPLATE = "command, env, resources, nodeSelector, tolerations and network do not"
            + " go with from.pool, whose members have already started; set them on the pool";
    public static final String LEASE_CLAIMS =
            "does not go with from.pool, whose members have already started; use image or from.snapshot";
    public static final String LEASE_STOPPED = "Stopped does not go with from.pool, because a lease has one member"
            + " for life; write Paused, or take a SandboxSnapshot and delete the lease";

    static final String IS_NO_LEASE = "!has(self.from) || !has(self.from.pool)";

    /** The SandboxPool of which this Sandbox is a lease. */
    public @Nullable String fromPool() {
        return from == null ? null : from.pool();
    }

    @Override
    public @Nullable String fromSnapshot() {
        return from == null ? null : from.snapshot();
    }

    @Override
    public @Nullable String fromSandbox() {
        return from == null ? null : from.sandbox();
    }

    @Override
    @JsonPropertyDescription("Fails the Sandbox if a start has not become ready in this time, such as 5m.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String startTimeout() {
        return startTimeout;
    }

    @Override
    @JsonPropertyDescription("Ends the Sandbox as Expired this long after its first readiness, such as 30m. It counts"
            + " real time, pauses and stops included, and saves nothing. Each new value of the annotation "
            + Names.RENEWAL_ANNOTATION + " makes it begin again.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String ttl() {
        return ttl;
    }

    @Override
    @JsonPropertyDescription("Deletes the Sandbox this long after it has completed, failed or expired, such as 0s."
            + " Leave it out under GitOps, which would create the Sandbox again.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String deleteAfterFinished() {
        return deleteAfterFinished;
    }
}
