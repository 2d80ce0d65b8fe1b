package dev.sandglass.api.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.Names;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockRequestTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

    private static ClockRequest read(String fields) {
        return new KubernetesSerialization()
                .unmarshal("---\n{" + fields + "}", ClockSpec.class)
                .check(NOW);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            rate: 60                                      | {rate=60}
            rate: ' 6e1 '                                 | {rate=60}
            rate: 0.0001                                  | {rate=0.0001}
            rate: 0                                       | {rate=0}
            advance: 86400, reset: 2                      | {advance=1d, rate=1, reset=2}
            advance: 30 days, step: PT1M                  | {advance=30d, rate=1, step=1m, step-timeout=1s}
            step: 1m, stepTimeout: 0                      | {rate=1, step=1m, step-timeout=0s}
            onRestore: CONTINUE                           | {on-restore=continue}
            onRestore: Restart                            | {}
            follow: ' Billing '                           | {sandglass.dev/clock=billing}
            follow: billing, timeZone: UTC                | {sandglass.dev/clock=billing, time-zone=UTC}
            timeZone: europe/berlin                       | {time-zone=Europe/Berlin}
            timeZone: Europe/Berlin, start: '2028-07-01 12:00'       | {pause=freeze, start=2028-07-01T10:00:00Z, time-zone=Europe/Berlin}
            timeZone: Europe/Berlin, start: '2028-10-29 02:30+01:00' | {pause=freeze, start=2028-10-29T01:30:00Z, time-zone=Europe/Berlin}
            """)
    void eachSpellingBecomesOneSetOfAnnotationsThatReadsBack(String fields, String expected) {
        ClockRequest request = read(fields);
        Map<String, String> annotations = ClockAnnotations.write(request);

        assertThat(annotations.toString().replace(Names.CLOCK_ANNOTATION_PREFIX, ""))
                .isEqualTo(expected);
        assertThat(ClockAnnotations.read(annotations, NOW)).isEqualTo(request);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            follow: other/billing                         | follow "other/billing" cannot name a SandboxClock
            follow: ''                                    | follow "" cannot name a SandboxClock
            follow: billing, pause: freeze                | follow goes with no other clock option
            follow: billing, rate: 1                      | follow goes with no other clock option
            rate: fast                                    | rate "fast" is not a number
            rate: -1                                      | rate "-1" is negative
            rate: 86400.5                                 | rate "86400.5" is too high
            rate: '1e-9'                                  | rate "1e-9" is too low
            advance: -1d                                  | advance "-1d" is negative
            advance: 1M                                   | advance "1M" has months
            advance: 146y, offset: 146y                   | advance "146y" takes the guest past 2261
            step: 0                                       | step "0" is shorter than a millisecond
            stepTimeout: -1                               | stepTimeout "-1" is negative
            onRestore: resume                             | onRestore "resume" is unknown
            timeZone: ../../etc/passwd                    | timeZone "../../etc/passwd" is not a time zone
            timeZone: Europe/Berlin, start: '2028-03-26 02:30' | start "2028-03-26 02:30" is skipped in Europe/Berlin
            timeZone: Europe/Berlin, start: '2028-10-29 02:30' | start "2028-10-29 02:30" comes twice in Europe/Berlin, as its clocks go back; add +02:00 for the first or +01:00
            """)
    void refusalNamesTheFieldTheValueAndTheCause(String fields, String message) {
        assertThatThrownBy(() -> read(fields))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageStartingWith("spec.clock." + message);
    }

    @Test
    void annotationIsNamedAsItIsSpelt() {
        assertThatThrownBy(() -> ClockAnnotations.read(Map.of(Names.CLOCK_STEP_TIMEOUT_ANNOTATION, "x"), NOW))
                .hasMessageStartingWith("annotation " + Names.CLOCK_STEP_TIMEOUT_ANNOTATION);
    }

    @Test
    void onlyWhatActsOnARunningClockNeedsAnAnswer() {
        Map<String, String> steered = ClockAnnotations.write(read("offset: 1d, rate: 2"));

        assertThat(ClockAnnotations.idOf(ClockAnnotations.write(read("offset: 1d, timeZone: UTC"))))
                .isNull();
        assertThat(ClockAnnotations.idOf(steered))
                .isNotNull()
                .isNotEqualTo(ClockAnnotations.idOf(ClockAnnotations.write(read("offset: 1d, rate: 3"))));
    }
}
