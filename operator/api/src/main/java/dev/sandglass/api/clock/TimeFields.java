package dev.sandglass.api.clock;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The options that a sandbox's own clock and a SandboxClock both have. Each spec inherits their descriptions and rules. */
public interface TimeFields {
    String ONE_BEGINNING_RULE = "!(has(self.offset) && has(self.start))";
    String ONE_BEGINNING_MESSAGE = "offset and start are both set; keep one, such as offset: -30d";

    /** A string even where the manifest has a number, since Fabric8's IntOrString holds only 32 bits. */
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
    @Nullable
    String offset();

    @JsonPropertyDescription("The date at which the clock begins, from 1970 to 2116: ISO 8601 with a time zone,"
            + " such as 2025-03-01T09:00:00Z. With a sandbox's timeZone it may be a local time.")
    @Size(max = Durations.MAX_LENGTH)
    @ValidationRule(
            value = ClockRules.START_IS_A_DATE,
            message = "is not an ISO 8601 date and time" + ClockRules.WRITE_A_DATE)
    @ValidationRule(value = ClockRules.START_IS_POSSIBLE, message = "is an impossible date" + ClockRules.WRITE_A_DATE)
    @ValidationRule(
            value = ClockRules.START_IS_IN_RANGE,
            message = "is outside the years 1970 to 2116, in UTC" + ClockRules.WRITE_A_DATE)
    @Nullable
    String start();

    @JsonPropertyDescription(
            "How many seconds pass for the guest in a real one, from 0 to 86400; the default is 1. An edit"
                    + " acts at once, and never moves the date.")
    @Nullable
    String rate();

    @JsonPropertyDescription(
            "The total that has been skipped, such as 30d. Raising it skips the difference, and timers that"
                    + " fall due fire. Lowering it sets the date back.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    @Nullable
    String advance();

    @JsonPropertyDescription(
            "Skips an advance this much at a time, such as 1m, and lets the guest finish its work after each.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    @Nullable
    String step();

    @JsonPropertyDescription("The real time that a guest gets for each step if it never idles. The default is 1s.")
    @ValidationRule(value = ClockRules.IS_A_LENGTH, message = ClockRules.WRITE_A_LENGTH)
    @ValidationRule(value = ClockRules.OFFSET_HAS_NO_MONTHS, message = ClockRules.WRITE_NO_MONTHS)
    @Nullable
    String stepTimeout();

    @JsonPropertyDescription("Any short text. A new value puts the running clock back to its beginning.")
    @Nullable
    String reset();
}
