package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One memory snapshot of a sleeping loop at +5d, whose source is gone, restored on several clocks at once. */
@EndToEnd
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@AlsoOnOldStack
class MemoryRestoreIT {
    private static final Map<String, String> CLOCKS = Map.of(
            "earlier", "clock: {offset: -30d}",
            "later", "clock: {offset: +400d}",
            "dated", "clock: {start: '2001-02-03T04:05:06Z'}",
            "plain", "network: None");
    private static final String FILE_TIME = "stat -c %y /saved";

    private TestNamespace namespace;
    private SnapshotHandle snapshot;
    private Ticker before;
    private Instant beforeCapture;
    private Instant afterCapture;
    private String fileTime;
    private JsonNode sourceStatus;

    @BeforeAll
    void captureAndRestore(TestNamespace shared) {
        namespace = shared;
        SandboxHandle source = SandboxHandle.create(namespace, "source", Ticker.SPEC + ", clock: {offset: +5d}");
        source.await("Running");
        fileTime = namespace.exec(
                "source",
                "sh",
                "-c",
                "mkdir /www; echo served >/www/index.html; httpd -p 8080 -h /www; echo saved >/saved; " + FILE_TIME);
        before = Ticker.next(source);
        beforeCapture = Instant.now();
        snapshot = SnapshotHandle.capture(namespace, "loop", "sandbox: source, type: memory");
        afterCapture = Instant.now();
        Ticker.nextAt(source, "main", Duration.ofDays(5)).assertGoesOnFrom(before);
        sourceStatus = source.get().path("status");
        namespace.kubectl("delete", "sbx", "source").output();
        CLOCKS.forEach(snapshot::restore);
    }

    @Test
    void statusRecordsTheCaptureAndTheSourceWasNotFrozen() {
        SnapshotStatus status = snapshot.status();
        Instant capturedAt = Instant.parse(status.capturedAt());

        assertThat(capturedAt).isBetween(beforeCapture, afterCapture);
        assertThat(Instant.parse(status.guestTime())).isEqualTo(capturedAt.plus(Duration.ofDays(5)));
        assertThat(status.storage()).isEqualTo("Node");
        assertThat(status.nodeName()).isEqualTo(sourceStatus.path("nodeName").asText());
        assertThat(status.sizeBytes()).isPositive();
        assertThat(status.digest()).matches("sha256:\\p{XDigit}{64}");
        assertThat(status.engine().digest()).matches("sha256:\\p{XDigit}{64}");
        assertThat(status.engine().version()).isNotBlank();
        assertThat(status.clock().offsetSeconds()).isEqualByComparingTo("432000");
        assertThat(status.podTemplate().toString()).contains("sha256:").doesNotContain("nodeName", "clock-offset");
        assertThat(sourceStatus.at("/clock/frozenSeconds").asDouble(-1)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"earlier, -30", "later, 400", "dated,", "plain, 0"})
    void loopGoesOnAtItsPaceOnTheNewClock(String name, Long days) throws IOException {
        SandboxHandle sandbox = new SandboxHandle(namespace, name);
        JsonNode status = sandbox.await("Running");
        Duration offset =
                days == null ? Guests.statusSeconds(namespace, name, "effectiveOffsetSeconds") : Duration.ofDays(days);
        Instant asked = Instant.now();

        Ticker first = Ticker.nextAt(sandbox, "main", offset);

        first.assertGoesOnFrom(before);
        Ticker.next(sandbox).assertGoesOnFrom(first);
        eventually("a wait for the 100th day to end, only after a step past it")
                .until(() -> Ticker.next(sandbox).arrived() == name.equals("later"));
        assertThat(first.age().minus(before.age()))
                .as("the monotonic clock since the capture")
                .isBetween(Duration.between(beforeCapture, asked).minusSeconds(1), Duration.ofHours(1))
                .isCloseTo(
                        Duration.between(
                                before.wall().minus(Duration.ofDays(5)),
                                first.wall().minus(offset)),
                        Duration.ofSeconds(1));
        assertThat(namespace.exec(name, "hostname")).isEqualTo(name);
        if (TestCluster.stack() == Stack.CURRENT) {
            eventually("a timer for the 100th day to expire, only after a step past it")
                    .until(() -> Ticker.next(sandbox).rang() == name.equals("later"));
        }
        Guests.assertOffset(namespace, name, offset);
        assertThat(status.has("clock")).isEqualTo(!name.equals("plain"));
        assertThat(status.path("nodeName").asText()).isEqualTo(snapshot.status().nodeName());
        if (days == null) {
            assertThat(first.wall()).isBetween("2001-02-03T04:05:06Z", "2001-02-03T05:05:06Z");
        }
        assertBootIsRelativeToTheNewClock(name, first);
    }

    private void assertBootIsRelativeToTheNewClock(String name, Ticker ticker) {
        List<String> lines = namespace
                .exec(
                        name,
                        "sh",
                        "-c",
                        "cut -d' ' -f1 /proc/uptime; grep btime /proc/stat | cut -d' ' -f2; cut -d' ' -f22 /proc/1/stat; date +%s")
                .lines()
                .toList();
        double uptime = Double.parseDouble(lines.get(0));
        assertThat(uptime).isBetween(ticker.age().toSeconds() - 1.0, 3600.0);
        assertThat(Long.parseLong(lines.get(1)) + uptime)
                .as("btime plus uptime")
                .isBetween(ticker.wall().getEpochSecond() - 2.0, Long.parseLong(lines.get(3)) + 2.0);
        assertThat(Long.parseLong(lines.get(2)) / 100.0)
                .as("the first process's start")
                .isBetween(0.0, uptime);
    }

    @Test
    void filesKeepTheirTimesAndADaemonServesOn() {
        new SandboxHandle(namespace, "later").await("Running");
        String address = new SandboxHandle(namespace, "earlier")
                .await("Running")
                .path("podIP")
                .asText();

        assertThat(namespace.exec("later", "sh", "-c", FILE_TIME)).isEqualTo(fileTime);
        assertThat(namespace.exec("later", "wget", "-qO-", "http://" + address + ":8080/"))
                .isEqualTo("served");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"command | [sleep, '1']", "env | [{name: A, value: b}]"})
    void anotherProgramIsRefused(String field, String value) {
        SandboxHandle sandbox = snapshot.restore("other-" + field, field + ": " + value);

        assertThat(SandboxHandle.condition(sandbox.await("InvalidSpec"), "Stalled", "message"))
                .contains("spec." + field, "memory");
        assertThat(sandbox.pod()).isNull();
    }
}
