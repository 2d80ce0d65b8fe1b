package dev.sandglass.api.sharedclock;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockRules;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.TimeFields;
import dev.sandglass.api.node.Names;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a user asks of a SandboxClock. Unknown keys are kept: a misspelt start must not be pruned into real time. */
@JsonClassDescription("The date, and how it moves. Every edit acts at once, on all followers.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = TimeFields.ONE_BEGINNING_RULE, message = TimeFields.ONE_BEGINNING_MESSAGE)
@ValidationRule(
        value =
                "size(dyn(self)) == (has(self.offset) ? 1 : 0) + (has(self.start) ? 1 : 0) + (has(dyn(self).rate) ? 1 : 0)"
                        + " + (has(self.advance) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.stepTimeout) ? 1 : 0)"
                        + " + (has(self.reset) ? 1 : 0) + (has(self.ttl) ? 1 : 0)",
        message = SharedClockSpec.WRITE_A_KEY,
        messageExpression = "'%s " + SharedClockSpec.WRITE_A_KEY + "'.format(" + ClockRules.AS_WRITTEN + ")")
@ValidationRule(
        value = "!has(self.start) || !" + ClockRules.START_IS_LOCAL,
        fieldPath = ".start",
        message = ClockRules.WRITE_AN_OFFSET,
        messageExpression = "'\"%s\" " + ClockRules.WRITE_AN_OFFSET + "'.format([self.start])")
@PreserveUnknownFields
public record SharedClockSpec(
        @SchemaFrom(type = IntOrString.class) @Nullable String offset,
        @Nullable String start,
        @Nullable String rate,
        @SchemaFrom(type = IntOrString.class) @Nullable String advance,
        @SchemaFrom(type = IntOrString.class) @Nullable String step,
        @SchemaFrom(type = IntOrString.class) @Nullable String stepTimeout,
        @SchemaFrom(type = IntOrString.class) @Nullable String reset,
        @SchemaFrom(type = IntOrString.class) @Nullable String ttl)
        implements TimeFields {
    static final String WRITE_A_KEY =
            "has an unknown key; write offset, start, rate, advance, step, stepTimeout, reset or ttl";

    @Override
    @JsonPropertyDescription(
            "Deletes the clock this long after its creation, such as 7d. Each new value of the annotation "
                    + Names.RENEWAL_ANNOTATION + " makes it begin again.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String ttl() {
        return ttl;
    }

    /**
     * Checks all but the ttl.
     *
     * @throws InvalidValueException if a value is refused
     */
    public ClockRequest check(Instant now) {
        return new ClockParser("spec.")
                .parse(
                        new ClockSpec(offset, start, null, rate, advance, step, stepTimeout, reset, null, null, null),
                        now);
    }
}
