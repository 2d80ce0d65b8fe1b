package dev.sandglass.api.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

class ClockParserTest {
    private static final Instant NOW = Instant.parse("2026-12-25T00:00:00Z");
    private final ClockParser parser = new ClockParser("spec.clock.");

    @ParameterizedTest
    @CsvFileSource(resources = "/clocks/accepted.csv", delimiter = '|', quoteCharacter = '\'')
    void readsEveryAcceptedForm(String field, String text, String meaning) {
        ClockOptions expected = switch (field) {
            case "offset" -> new ClockOptions(new WallClock.Offset(Duration.parse(meaning)), PauseMode.FREEZE);
            case "start" -> new ClockOptions(new WallClock.Start(Instant.parse(meaning)), PauseMode.FREEZE);
            default -> new ClockOptions(new WallClock.Node(), PauseMode.valueOf(meaning));
        };
        assertThat(parse(field, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/clocks/refused.csv", delimiter = '|', quoteCharacter = '\'')
    void refusalNamesFieldValueCauseAndARightForm(String field, String text, String cause, String rightForm) {
        assertThatThrownBy(() -> parse(field, text))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageStartingWith("spec.clock." + field + " \"" + text + "\" ")
                .hasMessageContainingAll(cause, rightForm);
    }

    @Test
    void noOptionsMeanNoClock() {
        assertThat(parser.parse(null, null, null, NOW)).isEmpty();
    }

    @Test
    void pauseModeOverridesTheFreezeThatAnOffsetImplies() {
        assertThat(parser.parse("1s", null, "continue", NOW))
                .contains(new ClockOptions(new WallClock.Offset(Duration.ofSeconds(1)), PauseMode.CONTINUE));
    }

    @Test
    void refusesOffsetAndStartTogether() {
        assertThatThrownBy(() -> parser.parse("0", "2025-03-01T00:00:00Z", null, NOW))
                .hasMessageStartingWith("spec.clock.offset and spec.clock.start are both set; keep one");
    }

    @Test
    void offsetMayReachTheFirstInstantOf1970AndNoFurther() {
        assertThat(parser.parse("-" + NOW.getEpochSecond(), null, null, NOW)).isPresent();
        assertThatThrownBy(() -> parse("offset", "-" + NOW.getEpochSecond() + ".000000001"))
                .hasMessageContaining("before 1970");
    }

    @Test
    void missingZoneIsMendedInTheMessage() {
        assertThatThrownBy(() -> parse("start", "2031-07-04 18:30"))
                .hasMessage("spec.clock.start \"2031-07-04 18:30\" has no time zone;"
                        + " write \"2031-07-04T18:30:00Z\" or add an offset such as +02:00");
    }

    @ParameterizedTest
    @CsvSource({"offset", "start", "pause"})
    void overlongValueGivesOneShortLine(String field) {
        assertThatThrownBy(() -> parse(field, "1\n".repeat(100_000)))
                .isInstanceOf(InvalidValueException.class)
                .message()
                .hasSizeLessThan(200)
                .hasLineCount(1);
    }

    @ParameterizedTest
    @CsvSource({"PT0S, 0s", "-P400D, -400d", "PT90M, 1h30m", "-PT0.25S, -0.25s", "PT24H0.5S, 1d0.5s", "PT10S, 10s"})
    void formatsDurationsAsPeopleWriteThem(Duration duration, String text) {
        assertThat(Durations.format(duration)).isEqualTo(text);
    }

    private ClockOptions parse(String field, String text) {
        return parser.parse(
                        field.equals("offset") ? text : null,
                        field.equals("start") ? text : null,
                        field.equals("pause") ? text : null,
                        NOW)
                .orElseThrow();
    }
}
