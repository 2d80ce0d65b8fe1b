package dev.sandglass.api.pool;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.ClockRules;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.PodSource;
import dev.sandglass.api.spec.TemplateSchema;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.model.annotation.SpecReplicas;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a user asks of a pool. Unknown fields are kept, so that they stall it even where validation is off. */
@JsonClassDescription("How many members to keep, of what, and on which clock.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = PodSource.ONE_SOURCE_RULE, message = PodSource.ONE_SOURCE_MESSAGE)
@ValidationRule(value = PodSource.IMAGE_FIELDS_RULE, message = PodSource.IMAGE_FIELDS_MESSAGE)
@ValidationRule(
        value = "self.warm <= self.size",
        fieldPath = ".warm",
        message = "is above size" + PoolSpec.LOWER_WARM,
        messageExpression = "'%d is above size %d" + PoolSpec.LOWER_WARM + "'.format([self.warm, self.size])")
@ValidationRule(
        value = "!has(self.clock) || !(has(self.clock.advance) || has(self.clock.step) || has(self.clock.stepTimeout)"
                + " || has(self.clock.reset))",
        fieldPath = ".clock",
        message = PoolSpec.STEERED_BY_LEASES)
@PreserveUnknownFields
public record PoolSpec(
        @JsonPropertyDescription("The most members at once, leased and warm together, up to 10000.")
        @Required
        @Min(0)
        @Max(PoolSpec.MAX_SIZE)
        @Nullable
        Integer size,

        @JsonPropertyDescription("How many ready, unleased members to keep, within size. kubectl scale sets this.")
        @SpecReplicas
        @Default("" + PoolSpec.DEFAULT_WARM)
        @Min(0)
        @Nullable
        Integer warm,

        @JsonPropertyDescription("What a warm member does until it is leased: Running (the default), or Frozen, which"
                + " pauses it and stops its clock. With clock.offset, it is set when it is leased.")
        @Nullable
        Idle idle,

        @Nullable String image,
        @Nullable List<String> command,
        @Nullable List<EnvVar> env,
        @Nullable ResourceRequirements resources,
        @Nullable Map<String, String> nodeSelector,
        @Nullable List<Toleration> tolerations,
        @SchemaFrom(type = TemplateSchema.class) @Nullable PodTemplateSpec podTemplate,

        @JsonPropertyDescription("Where every member starts from, in place of image.") @Nullable
        Baseline from,

        @Nullable ClockSpec clock,
        @Nullable Network network,

        @JsonPropertyDescription("Gives each lease a Service of the lease's name, with these ports.")
        @Size(max = Port.MAX_COUNT)
        @Nullable
        List<Port> ports,

        @SchemaFrom(type = IntOrString.class) @Nullable String ttl)
        implements PodSource {
    public static final int MAX_SIZE = 10_000;
    public static final int DEFAULT_WARM = 1;
    public static final String LOWER_WARM = "; warm members count toward size, so lower warm or raise size";
    public static final String STEERED_BY_LEASES =
            "has advance, step, stepTimeout or reset, which act on one running sandbox; set them on the lease";

    /**
     * The first release's refusal.
     *
     * @deprecated a frozen pool may have an offset
     */
    @Deprecated
    public static final String FROZEN_WITH_OFFSET = "Frozen does not go with clock.offset, because each member would"
            + " fall behind by the time it has waited; write clock.start, or idle: Running";

    /** Another resource from which a pool's members start. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(value = "has(self.snapshot)", message = Baseline.MESSAGE)
    @PreserveUnknownFields
    public record Baseline(
            @JsonPropertyDescription("A SandboxSnapshot in this namespace. Its deletion waits while the pool names it.")
            @Size(min = 1, max = 253)
            @Nullable
            String snapshot) {
        public static final String MESSAGE = "names no snapshot; write from: {snapshot: NAME}";
    }

    @Override
    @JsonPropertyDescription(
            "Deletes the pool this long after its creation, such as 8h. Its leases stay. Each new value of the"
                    + " annotation " + Names.RENEWAL_ANNOTATION + " makes it begin again.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String ttl() {
        return ttl;
    }

    @Override
    public @Nullable String fromSnapshot() {
        return from == null ? null : from.snapshot();
    }
}
