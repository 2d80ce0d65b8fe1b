package dev.sandglass.e2e.clock;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.ClockReader;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A sandbox has one clock, whoever reads it and whatever restarts. */
@EndToEnd
@AlsoOnOldStack
class OneClockIT {
    @Test
    void firstProcessExecServerFileAndSecondContainerAgree(TestNamespace namespace) {
        Instant earliest = Instant.now().minusSeconds(3601);
        Guests.applySpec(namespace, "agree", """
                clock: {offset: -1h},
                podTemplate: {spec: {containers: [
                  {name: main, image: "busybox:stable", command: [sh, -c, "date +%s; exec httpd -f -p 8080 -h /tmp"],
                   readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}},
                  {name: second, image: "busybox:stable", stdin: true}]}}
                """);
        namespace.awaitCondition("sbx/agree", "Ready");

        String header = inContainer(
                namespace,
                "main",
                "echo > /tmp/page; wget -S -O /dev/null http://127.0.0.1:8080/page 2>&1 | grep Date:");
        Map<String, Instant> seen = Map.of(
                "first process",
                        Guests.date(namespace
                                .kubectl("logs", "agree", "--container=main")
                                .output()),
                "exec", Guests.date(inContainer(namespace, "main", "date +%s")),
                "server",
                        DateTimeFormatter.RFC_1123_DATE_TIME.parse(
                                header.replace("Date:", "").strip(), Instant::from),
                "file", Guests.date(inContainer(namespace, "main", "echo > /new; stat -c %Y /new")),
                "second container", Guests.date(inContainer(namespace, "second", "date +%s")));

        Instant latest = Instant.now().minusSeconds(3600).plus(TOLERANCE);
        seen.forEach((who, time) -> assertThat(time).as(who).isBetween(earliest, latest));
    }

    @Test
    void startDateKeepsAdvancingAcrossAContainerRestart(TestNamespace namespace) throws IOException {
        Guests.applySpec(namespace, "restart", """
                clock: {start: "2000-01-01T00:00:00Z"},
                podTemplate: {spec: {restartPolicy: Always, containers: [{name: main, image: "%s",
                  command: [sh, -c, "until [ -e /quit ]; do sleep 0.2; done"]}]}}
                """.formatted(Images.PROGRAMS));
        namespace.awaitCondition("sbx/restart", "Ready");
        Duration offset = Guests.statusSeconds(namespace, "restart", "effectiveOffsetSeconds");

        List<Instant> dates = namespace
                .exec("restart", "sh", "-c", "date +%s; sleep 2; date +%s; sleep 2; date +%s")
                .lines()
                .map(Guests::date)
                .toList();
        assertThat(dates.get(0)).isBetween("2000-01-01T00:00:00Z", "2000-01-01T00:10:00Z");
        assertThat(dates.get(1)).isAfterOrEqualTo(dates.get(0).plusSeconds(2));
        assertThat(dates.get(2)).isAfterOrEqualTo(dates.get(1).plusSeconds(2));

        namespace.tryExec("restart", "touch", "/quit");
        eventually("the container to run again").until(() -> {
            JsonNode container = namespace.get("pod/restart").at("/status/containerStatuses/0");
            return container.path("restartCount").asInt() == 1
                    && container.path("ready").asBoolean();
        });
        try (ClockReader guest = new ClockReader(namespace, "restart")) {
            assertThat(guest.now()).isAfter(dates.get(2));
            guest.assertOffset(offset, TOLERANCE);
        }
    }

    @Test
    void withoutOptionsTheGuestHasTheNodesTimeAndTheStatusNoClock(TestNamespace namespace) throws IOException {
        Guests.start(namespace, "plain", "");

        assertThat(namespace.get("sbx/plain").get("status").has("clock")).isFalse();
        Guests.assertOffset(namespace, "plain", Duration.ZERO);
    }

    @Test
    void fractionOfASecondIsApplied(TestNamespace namespace) throws IOException {
        Guests.start(namespace, "fraction", "clock: {offset: \"-0.25\", pause: Continue}");

        assertThat(namespace.get("sbx/fraction").at("/status/clock/pause").asText())
                .isEqualTo("continue");
        Guests.assertOffset(namespace, "fraction", Duration.ofMillis(-250));
    }

    private static String inContainer(TestNamespace namespace, String container, String script) {
        return namespace.execIn("agree", container, "sh", "-c", script);
    }
}
