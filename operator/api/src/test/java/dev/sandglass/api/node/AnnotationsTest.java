package dev.sandglass.api.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.WallClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnnotationsTest {
    private static final Instant NOW = Instant.parse("2026-12-25T00:00:00Z");
    private static final ClockOptions MONTH_AGO =
            new ClockOptions(new WallClock.Offset(Duration.ofDays(-30)), PauseMode.FREEZE);

    @Test
    void requestIsWrittenInOneSpellingAndReadBack() {
        RuntimeRequest request = RuntimeRequest.fromAnnotations(
                Map.of("sandglass.dev/clock-offset", "-30 days", "sandglass.dev/network", "None"), NOW);

        assertThat(request).isEqualTo(new RuntimeRequest(ClockRequest.of(MONTH_AGO), true));
        assertThat(request.toAnnotations())
                .isEqualTo(Map.of(
                        "sandglass.dev/clock-offset", "-2592000",
                        "sandglass.dev/clock-pause", "freeze",
                        "sandglass.dev/network", "none"));
        assertThat(RuntimeRequest.fromAnnotations(request.toAnnotations(), NOW)).isEqualTo(request);
    }

    @Test
    void reportAndForeignAnnotationsAskForNothing() {
        assertThat(RuntimeRequest.fromAnnotations(Map.of("team", "a", Names.REPORT_ANNOTATION, "{}"), NOW))
                .isEqualTo(new RuntimeRequest(ClockRequest.NONE, false));
    }

    @ParameterizedTest
    @CsvSource({
        "sandglass.dev/clock-ofset, -1d, \"sandglass.dev/clock-ofset\" is unknown; use sandglass.dev/clock-offset",
        "sandglass.dev/clock-start, 2025-03-01, annotation sandglass.dev/clock-start \"2025-03-01\" has no time zone",
        "sandglass.dev/restore-from, other/snapshot, copy it from one in the pod's own namespace",
        "sandglass.dev/restore-uid, 1234, names no snapshot; add sandglass.dev/restore-from",
        "sandglass.dev/network, host, is not a network; write none or cluster"
    })
    void refusesWhatItCannotApply(String key, String value, String message) {
        assertThatThrownBy(() -> RuntimeRequest.fromAnnotations(Map.of(key, value), NOW))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(message);
    }

    @Test
    void reportHoldsPlainNumbersAndOmitsWhatIsUnset() {
        NodeReport report = new NodeReport(
                "abc",
                AppliedClock.of(
                        MONTH_AGO, Duration.ofMillis(6020), Duration.ofDays(-30).minusMillis(6020), null));

        assertThat(report.toJson()).isEqualTo("""
                {"sandboxId":"abc","clock":{"offsetSeconds":-2592000,"pause":"freeze",\
                "frozenSeconds":6.02,"effectiveOffsetSeconds":-2592006.02},\"paused\":false}""");
        assertThat(NodeReport.fromAnnotations(Map.of(Names.REPORT_ANNOTATION, report.toJson())))
                .contains(report);
    }

    @Test
    void reportOfANewerAgentIsRead() {
        assertThat(NodeReport.fromAnnotations(Map.of(Names.REPORT_ANNOTATION, "{\"sandboxId\":\"a\",\"new\":1}")))
                .contains(new NodeReport("a", null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{}", "[1]", "{", "{\"sandboxId\":\"a\",\"clock\":{\"offsetSeconds\":1e999}}"})
    void unreadableReportCountsAsNone(String json) {
        assertThat(NodeReport.fromAnnotations(Map.of(Names.REPORT_ANNOTATION, json)))
                .isEmpty();
    }

    @Test
    void stateIsReadInAnyLetterCaseAndRunsByDefault() {
        assertThat(StateRequest.fromAnnotations(Map.of())).isEqualTo(new StateRequest(RunState.RUNNING, null));
        assertThat(StateRequest.fromAnnotations(
                        Map.of(Names.STATE_ANNOTATION, " Frozen", Names.STATE_ID_ANNOTATION, "7")))
                .isEqualTo(new StateRequest(RunState.FROZEN, "7"));
        assertThatThrownBy(() -> StateRequest.fromAnnotations(Map.of(Names.STATE_ANNOTATION, "asleep")))
                .hasMessageContaining("\"asleep\" is not a state; write running, paused or frozen");
        assertThatThrownBy(() -> StateRequest.fromAnnotations(Map.of(Names.STATE_ID_ANNOTATION, "7".repeat(65))))
                .hasMessageContaining("is longer than 64 characters");
    }

    @Test
    void reportPastItsLimitCountsAsNone() {
        String report = new NodeReport("id", null).toJson();
        String longest = report + " ".repeat(32 * 1024 - report.length());

        assertThat(NodeReport.fromAnnotations(Map.of(Names.REPORT_ANNOTATION, longest)))
                .isPresent();
        assertThat(NodeReport.fromAnnotations(Map.of(Names.REPORT_ANNOTATION, longest + " ")))
                .isEmpty();
    }

    @Test
    void longNodeNamesGiveDistinctLabelValues() {
        assertThat(Names.nodeLabelValue("node-1")).isEqualTo("node-1");
        assertThat(Names.nodeLabelValue("n".repeat(252) + "1"))
                .hasSize(63)
                .isNotEqualTo(Names.nodeLabelValue("n".repeat(252) + "2"));
    }

    @Test
    void selfTestReportIsReadBack() {
        SelfTestReport report = new SelfTestReport(false, "unknown binary", null, null);
        assertThat(SelfTestReport.fromAnnotations(Map.of(Names.SELF_TEST_ANNOTATION, report.toJson())))
                .contains(report);
    }
}
