package dev.sandglass.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.PauseMode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class SandboxRequestTest {
    private final SandboxRequest image = SandboxRequest.fromImage("a");

    @Test
    void clockKeepsEveryNanosecond() {
        SandboxRequest offset = image.clockPause(PauseMode.CONTINUE)
                .clockOffset(Duration.ofDays(-400).plusNanos(1));
        SandboxRequest start = image.clockStart(Instant.parse("2038-01-19T03:14:07.000000001Z"));

        assertThat(Durations.parse(
                        "offset", offset.toDraft().spec().at("/clock/offset").asText()))
                .isEqualTo(Duration.ofDays(-400).plusNanos(1));
        assertThat(offset.toDraft().spec().at("/clock/pause").asText()).isEqualTo("continue");
        assertThat(start.toDraft().spec().at("/clock/start").asText()).isEqualTo("2038-01-19T03:14:07.000000001Z");
        assertThat(image.toDraft().spec().has("clock")).isFalse();
    }

    @Test
    void impossibleClockIsRefusedWhereItIsSet() {
        List<Runnable> mistakes = List.of(
                () -> image.clockOffset(Duration.ofDays(365 * 150)),
                () -> image.clockOffset(Duration.ofSeconds(Long.MIN_VALUE)),
                () -> image.clockStart(Instant.EPOCH.minusSeconds(1)),
                () -> image.clockStart(Instant.MAX),
                () -> image.clockRate(Double.NaN),
                () -> image.clockTimeZone(ZoneOffset.ofHours(2)),
                () -> image.clockStart(Instant.EPOCH).clockOffset(Duration.ZERO));

        assertThat(mistakes)
                .allSatisfy(mistake -> assertThatThrownBy(mistake::run)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageStartingWith("clock "));
    }

    @Test
    void optionsThatActAtAStartAreNotForALease() {
        assertThat(image.clockRate(60)
                        .clockContinue()
                        .clockTimeZone(ZoneOffset.UTC)
                        .toDraft()
                        .spec()
                        .path("clock"))
                .hasToString("{\"rate\":60,\"onRestore\":\"Continue\",\"timeZone\":\"UTC\"}");
        assertThatThrownBy(SandboxRequest.fromPool("a")::clockContinue)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("set them on the pool");
    }

    @Test
    void textLeavesOutTheEnvironment() {
        assertThat(image.env("PASSWORD", "hunter2").toString())
                .contains("image")
                .doesNotContain("hunter2");
    }
}
