package dev.sandglass.e2e.clock;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static dev.sandglass.e2e.harness.Guests.date;
import static dev.sandglass.e2e.harness.Guests.length;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What follows the clock and what stays real, as a static program in the guest sees it. */
@EndToEnd
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@AlsoOnOldStack
class GuestClockIT {
    private static final Instant START = Instant.parse("2031-03-01T00:00:00Z");
    private static final Map<String, String> CLOCKS =
            Map.of("offset", "{offset: -400d}", "start", "{start: \"" + START + "\"}");

    private TestNamespace namespace;
    private Instant applied;
    private Instant ready;

    @BeforeAll
    void startBoth(TestNamespace shared) {
        namespace = shared;
        applied = Instant.now();
        CLOCKS.forEach((name, clock) -> Guests.applySpec(namespace, name, """
                clock: %s,
                podTemplate: {spec: {
                  containers: [{name: main, image: "%s", stdin: true, command: [sh, -c, "echo started; exec cat"],
                                volumeMounts: [{name: volume, mountPath: /volume}]}],
                  volumes: [{name: volume, emptyDir: {}}]}}
                """.formatted(clock, Images.PROGRAMS)));
        CLOCKS.keySet().forEach(name -> namespace.awaitCondition("sbx/" + name, "Ready"));
        ready = Instant.now();
    }

    /** The offset that was asked for. With a start date it depends on the moment of the start, within known bounds. */
    private Duration offsetOf(String sandbox) {
        if (sandbox.equals("offset")) {
            return Duration.ofDays(-400);
        }
        Duration reported = Guests.statusSeconds(namespace, sandbox, "effectiveOffsetSeconds");
        assertThat(START.minus(reported)).as("the moment of the start").isBetween(applied, ready);
        return reported;
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "start"})
    void vdsoIsWithin50MillisecondsOfNodeTimePlusOffset(String sandbox) throws IOException {
        Guests.assertOffset(namespace, sandbox, offsetOf(sandbox));
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "start"})
    void everyWayToReadTheDateFollowsTheClock(String sandbox) {
        Duration offset = offsetOf(sandbox);
        Instant earliest = Instant.now().plus(offset).minus(TOLERANCE);
        JsonNode seen = Guests.probe(namespace, sandbox, "look", "/", "/tmp");
        Instant byDate = date(namespace.exec(sandbox, "date", "+%s"));
        Instant latest = Instant.now().plus(offset).plus(TOLERANCE);

        for (String way : List.of("/vdso", "/syscall", "/gettimeofday", "/files/~1", "/files/~1tmp")) {
            assertThat(date(seen.at(way))).as(way).isBetween(earliest, latest);
        }
        assertThat(date(seen.get("time"))).isBetween(earliest.minusSeconds(1), latest);
        assertThat(byDate).isBetween(earliest.minusSeconds(1), latest);
        assertThat(date(seen.get("btime"))).isBetween(applied.plus(offset).minusSeconds(1), ready.plus(offset));
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "start"})
    void filesKeepTheTimeAtWhichTheyWereWritten(String sandbox) {
        String written = namespace.exec(sandbox, "sh", "-c", "echo > /kept; stat -c %y /kept");
        String later = namespace.exec(sandbox, "sh", "-c", "sleep 1.1; echo > /later; stat -c %y /kept /later");

        assertThat(later.lines()).hasSize(2).startsWith(written).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "start"})
    void monotonicAndBootClocksStayReal(String sandbox) {
        JsonNode seen = Guests.probe(namespace, sandbox, "look");
        Duration age = Duration.between(applied, Instant.now());
        for (String clock : List.of("monotonicVdso", "monotonicSyscall", "boottime")) {
            assertThat(length(seen.get(clock))).as(clock).isBetween(Duration.ZERO, age);
        }

        Instant before = Instant.now();
        JsonNode slept = Guests.probe(namespace, sandbox, "sleep", "1");
        Duration outside = Duration.between(before, Instant.now());
        for (String clock : List.of("monotonic", "boottime")) {
            assertThat(length(slept.get(clock)))
                    .as(clock)
                    .isBetween(Duration.ofSeconds(1).minus(TOLERANCE), outside);
        }
        assertThat(outside).isGreaterThan(Duration.ofSeconds(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "start"})
    void fileTimesOnVolumesStayReal(String sandbox) {
        Instant before = Instant.now();
        Instant written =
                date(Guests.probe(namespace, sandbox, "look", "/volume").at("/files/~1volume"));

        assertThat(written).isBetween(before.minusSeconds(1), Instant.now().plus(TOLERANCE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "start"})
    void guestCannotSetItsClock(String sandbox) {
        assertThat(Guests.probe(namespace, sandbox, "set"))
                .isEqualTo(Guests.json("{\"settimeofday\": \"EPERM\", \"clock_settime\": \"EPERM\"}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "start"})
    void timesMeasuredOutsideTheGuestStayReal(String sandbox) {
        List<String> times = new ArrayList<>();
        String log = eventually("the first line of the log")
                .until(namespace.kubectl("logs", sandbox, "--timestamps")::output, text -> !text.isEmpty());
        times.add(log.split(" ", -1)[0]);
        JsonNode status = namespace.get("sbx/" + sandbox).get("status");
        times.add(status.get("readyAt").asText());
        times.addAll(status.findValuesAsText("lastTransitionTime"));
        namespace.events(sandbox).stream()
                .map(event -> event.getMetadata().getCreationTimestamp())
                .forEach(times::add);

        assertThat(times)
                .hasSizeGreaterThan(3)
                .map(Instant::parse)
                .allSatisfy(time -> assertThat(time).isBetween(applied.minusSeconds(1), Instant.now()));
    }

    @Test
    void statusShowsWhatWasAppliedWithThePauseMode() {
        ObjectNode offset = namespace.get("sbx/offset").at("/status/clock").deepCopy();
        Instant at = Instant.parse(offset.remove("at").asText());
        assertThat(at).isBetween(applied, ready);
        assertThat(Instant.parse(offset.remove("date").asText())).isEqualTo(at.minus(Duration.ofDays(400)));
        assertThat(offset).isEqualTo(Guests.json("""
                {"offsetSeconds": -34560000, "pause": "freeze", "frozenSeconds": 0, "effectiveOffsetSeconds": -34560000,
                 "rate": 1, "advancedSeconds": 0}
                """));

        JsonNode start = namespace.get("sbx/start").at("/status/clock");
        assertThat(start.path("start").asText()).isEqualTo(START.toString());
        assertThat(start.path("pause").asText()).isEqualTo("freeze");
        assertThat(start.has("offsetSeconds")).isFalse();
    }
}
