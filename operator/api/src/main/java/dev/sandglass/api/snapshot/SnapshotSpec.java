package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.ClockRules;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.node.Names;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import org.jspecify.annotations.Nullable;

/** What a user asks of a SandboxSnapshot. Unknown fields are kept, so that they stall it. */
@JsonClassDescription("What to capture. It cannot be changed, except to remove the ttl.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "self.sandbox == oldSelf.sandbox"
                + " && (has(self.type) ? has(oldSelf.type) && self.type == oldSelf.type : !has(oldSelf.type))"
                + " && (has(self.clock) ? has(oldSelf.clock) && self.clock == oldSelf.clock : !has(oldSelf.clock))",
        message = "is immutable; create another SandboxSnapshot")
@ValidationRule(
        value = "!has(self.ttl) || has(oldSelf.ttl) && self.ttl == oldSelf.ttl",
        fieldPath = ".ttl",
        message = "can only be removed; to begin it again, give the annotation " + Names.RENEWAL_ANNOTATION
                + " a new value")
@ValidationRule(
        value = "!has(self.clock) || !has(self.clock.pause) || !has(self.type) || self.type == 'filesystem'",
        fieldPath = ".clock",
        message = SnapshotSpec.FILESYSTEM_ONLY)
@PreserveUnknownFields
public record SnapshotSpec(
        @JsonPropertyDescription("The Sandbox to capture, in this namespace, once it is Ready.")
        @Required
        @Size(min = 1, max = 63)
        @Nullable
        String sandbox,

        @JsonPropertyDescription("What to save: filesystem (the default) is the files of each container; memory is the"
                + " processes too.")
        @Nullable
        SnapshotType type,

        @JsonPropertyDescription("The source's clock during this capture. Only for the type filesystem.") @Nullable
        CaptureClock clock,

        @SchemaFrom(type = IntOrString.class) @Nullable String ttl) {

    public static final String FILESYSTEM_ONLY =
            "is for the type filesystem, since a memory capture never freezes time; remove it";
    public static final String NO_CLOCK = "has offset or start, but a snapshot never passes on a clock; set them on the"
            + " Sandbox that restores it";
    private static final String WRITE_PAUSE = "has an unknown key; write pause: freeze or continue";

    @Override
    @JsonPropertyDescription("Deletes the snapshot this long after its creation, such as 7d. Each new value of the"
            + " annotation " + Names.RENEWAL_ANNOTATION + " makes it begin again. Remove it to keep the snapshot.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String ttl() {
        return ttl;
    }

    /** Knows offset and start only to refuse them with a reason. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(value = "!has(self.offset) && !has(self.start)", message = NO_CLOCK)
    @ValidationRule(
            value = ClockRules.ONLY_KNOWN_KEYS,
            message = WRITE_PAUSE,
            messageExpression = "'%s " + WRITE_PAUSE + "'.format(" + ClockRules.AS_WRITTEN + ")")
    @PreserveUnknownFields
    public record CaptureClock(
            @JsonPropertyDescription("Refused: a snapshot never passes on a clock.")
            @SchemaFrom(type = IntOrString.class)
            @Nullable
            String offset,

            @JsonPropertyDescription("Refused: a snapshot never passes on a clock.") @Nullable
            String start,

            @Nullable String pause) {

        @Override
        @JsonPropertyDescription("Overrides the source's mode while it is paused for the capture: freeze or continue.")
        @Size(max = Durations.MAX_LENGTH)
        @ValidationRule(value = ClockRules.PAUSE_IS_A_MODE, message = ClockRules.WRITE_A_MODE)
        public @Nullable String pause() {
            return pause;
        }
    }
}
