package dev.sandglass.api.clock;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PreserveUnknownFields;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Clock options as a user wrote them. Unknown keys are kept: a misspelt offset must not be pruned into real time. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = TimeFields.ONE_BEGINNING_RULE, message = TimeFields.ONE_BEGINNING_MESSAGE)
@ValidationRule(
        value = "!has(self.follow) || size(dyn(self)) == (has(self.timeZone) ? 2 : 1)",
        fieldPath = ".follow",
        message = ClockRules.FOLLOW_ALONE)
@ValidationRule(
        value = ClockRules.ONLY_CLOCK_KEYS,
        message = ClockRules.WRITE_A_KEY,
        messageExpression = "'%s " + ClockRules.WRITE_A_KEY + "'.format(" + ClockRules.AS_WRITTEN + ")")
@ValidationRule(
        value = ClockRules.START_HAS_A_ZONE,
        fieldPath = ".start",
        message = ClockRules.WRITE_A_ZONE,
        messageExpression = "'\"%s\" " + ClockRules.WRITE_A_ZONE + "'.format([self.start])")
@PreserveUnknownFields
public record ClockSpec(
        @SchemaFrom(type = IntOrString.class) @Nullable String offset,
        @Nullable String start,
        @Nullable String pause,
        @Nullable String rate,
        @SchemaFrom(type = IntOrString.class) @Nullable String advance,
        @SchemaFrom(type = IntOrString.class) @Nullable String step,
        @SchemaFrom(type = IntOrString.class) @Nullable String stepTimeout,
        @SchemaFrom(type = IntOrString.class) @Nullable String reset,
        @Nullable String onRestore,
        @Nullable String timeZone,
        @Nullable String follow)
        implements TimeFields {

    public ClockSpec(@Nullable String offset, @Nullable String start, @Nullable String pause) {
        this(offset, start, pause, null, null, null, null, null, null, null, null);
    }

    public static ClockSpec following(String clock, @Nullable String timeZone) {
        return new ClockSpec(null, null, null, null, null, null, null, null, null, timeZone, clock);
    }

    // The annotations are on the accessors because the generator repeats a rule that is on a record's component.

    @Override
    @JsonPropertyDescription("What the guest's clocks do during a pause: freeze (the default) or continue.")
    @Size(max = Durations.MAX_LENGTH)
    @ValidationRule(value = ClockRules.PAUSE_IS_A_MODE, message = ClockRules.WRITE_A_MODE)
    public @Nullable String pause() {
        return pause;
    }

    @Override
    @JsonPropertyDescription(
            "The date after a restore, or a start after a stop: Restart (the default) begins the clock anew;"
                    + " Continue goes on from the date of the capture.")
    @Size(max = Durations.MAX_LENGTH)
    @ValidationRule(
            value = "self.trim().lowerAscii() in ['restart', 'continue']",
            message = "is unknown; write Restart or Continue")
    public @Nullable String onRestore() {
        return onRestore;
    }

    @Override
    @JsonPropertyDescription("The guest's time zone, such as Europe/Berlin. It sets TZ and /etc/localtime at a start.")
    @Size(max = Durations.MAX_LENGTH)
    @ValidationRule(
            value = "self.matches(r'^\\s*[A-Za-z][\\w/+-]*\\s*$')",
            message = "is not a time zone; write a name such as Europe/Berlin or UTC")
    public @Nullable String timeZone() {
        return timeZone;
    }

    @Override
    @JsonPropertyDescription(
            "The SandboxClock to follow, in this namespace. It goes with no other option but timeZone.")
    @Size(max = Durations.MAX_LENGTH)
    @ValidationRule(
            value = "self.trim().lowerAscii().matches('^" + ClockRules.NAME + "$')",
            message = "cannot name a SandboxClock; " + ClockRules.WRITE_A_NAME)
    public @Nullable String follow() {
        return follow;
    }

    /**
     * Checks all options of a {@code spec.clock}.
     *
     * @throws InvalidValueException if one is refused
     */
    public ClockRequest check(Instant now) {
        return new ClockParser("spec.clock.").parse(this, now);
    }

    /**
     * Checks offset, start and pause.
     *
     * @return empty if none is set
     * @throws InvalidValueException if one is refused
     */
    public Optional<ClockOptions> parse(Instant now) {
        return Optional.ofNullable(check(now).options());
    }
}
