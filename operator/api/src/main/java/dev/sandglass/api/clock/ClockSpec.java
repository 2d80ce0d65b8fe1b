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
@ValidationRule(
        value = "!(has(self.offset) && has(self.start))",
        message = "offset and start are both set; keep one, such as offset: -30d")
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
        @Nullable String timeZone) {

    public ClockSpec(@Nullable String offset, @Nullable String start, @Nullable String pause) {
        this(offset, start, pause, null, null, null, null, null, null, null);
    }

    // The annotations are on the accessors because the generator repeats a rule that is on a record's component.

    /** A string even where the manifest has a number, since Fabric8's IntOrString holds only 32 bits. */
    @Override
    @JsonPropertyDescription("The guest's distance from the node's clock, within 146 years: whole seconds (-2592000),"
            + " any seconds in quotes (\"-0.25\"), the units y (365 d), w, d, h, m, s and ms (-400d, +1h30m),"
            + " or ISO 8601 without years and months (-P400D).")
    @ValidationRule(
            value = ClockRules.OFFSET_IS_A_DURATION,
            message = "is not a duration with at most one sign; write seconds (3600), units (-400d, -1h30m)"
                    + " or ISO 8601 (-P400D)")
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    @ValidationRule(
            value = ClockRules.OFFSET_HAS_KNOWN_UNITS,
            message = "has an unknown unit; write y, w, d, h, m, s or ms, such as 1h30m")
    @ValidationRule(
            value = ClockRules.OFFSET_IS_IN_RANGE,
            message = "is beyond 146 years; write at most 146y, or 4607409600 seconds")
    public @Nullable String offset() {
        return offset;
    }

    @Override
    @JsonPropertyDescription("The guest's date when the sandbox starts, from 1970 to 2116: ISO 8601 with a time zone,"
            + " such as 2025-03-01T09:00:00Z. With timeZone it may be a local time.")
    @Size(max = Durations.MAX_LENGTH)
    @ValidationRule(
            value = ClockRules.START_IS_A_DATE,
            message = "is not an ISO 8601 date and time" + ClockRules.WRITE_A_DATE)
    @ValidationRule(value = ClockRules.START_IS_POSSIBLE, message = "is an impossible date" + ClockRules.WRITE_A_DATE)
    @ValidationRule(
            value = ClockRules.START_IS_IN_RANGE,
            message = "is outside the years 1970 to 2116, in UTC" + ClockRules.WRITE_A_DATE)
    public @Nullable String start() {
        return start;
    }

    @Override
    @JsonPropertyDescription("What the guest's clocks do during a pause: freeze (the default) or continue.")
    @Size(max = Durations.MAX_LENGTH)
    @ValidationRule(value = ClockRules.PAUSE_IS_A_MODE, message = ClockRules.WRITE_A_MODE)
    public @Nullable String pause() {
        return pause;
    }

    @Override
    @JsonPropertyDescription(
            "How many seconds pass for the guest in a real one, from 0 to 86400; the default is 1. An edit"
                    + " acts at once, and never moves the date.")
    public @Nullable String rate() {
        return rate;
    }

    @Override
    @JsonPropertyDescription(
            "The total that has been skipped, such as 30d. Raising it skips the difference, and timers that"
                    + " fall due fire. Lowering it sets the date back.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String advance() {
        return advance;
    }

    @Override
    @JsonPropertyDescription(
            "Skips an advance this much at a time, such as 1m, and lets the guest finish its work after each.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String step() {
        return step;
    }

    @Override
    @JsonPropertyDescription("The real time that a guest gets for each step if it never idles. The default is 1s.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    public @Nullable String stepTimeout() {
        return stepTimeout;
    }

    @Override
    @JsonPropertyDescription("Any short text. A new value puts the running clock back to its beginning.")
    public @Nullable String reset() {
        return reset;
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
