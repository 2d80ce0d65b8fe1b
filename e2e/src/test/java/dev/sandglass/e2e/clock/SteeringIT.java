package dev.sandglass.e2e.clock;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.node.Names;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.guest.Scheduled;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import dev.sandglass.e2e.harness.clock.Uptime;
import dev.sandglass.e2e.harness.clock.Witness;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Set, advance, step and rate, as programs in one long-lived guest see them. */
@EndToEnd
@AlsoOnOldStack
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SteeringIT {
    private static final String BOX = "box";
    private static final Instant START = Instant.parse("2031-03-01T00:00:00Z");
    private static final String LOCAL_START = "start: '2031-03-01T01:00:00'";
    private static final Duration DAY = Duration.ofDays(1);

    private final TestNamespace namespace;
    private final SteeredClock clock;
    private String podUid;

    SteeringIT(TestNamespace namespace) {
        this.namespace = namespace;
        this.clock = new SteeredClock(namespace, BOX);
    }

    @BeforeAll
    void start() {
        Guests.applySpec(namespace, BOX, """
                updatePolicy: InPlace, clock: {%s, timeZone: Europe/Berlin},
                podTemplate: {spec: {restartPolicy: Never, containers: [
                  {name: main, image: "%s", stdin: true, command: [sh, -c, "date '+%%F %%H %%Z'; exec cat"]},
                  {name: jvm, image: "%s", stdin: true}]}}
                """.formatted(LOCAL_START, Images.PROGRAMS, Images.JVM));
        clock.awaitReady();
        podUid = namespace.awaitPod(BOX).getMetadata().getUid();
    }

    @BeforeEach
    void putTheClockBack() {
        clock.patchSpec(
                "state: Running, clock: {%s, reset: '%s', pause: null, rate: null, advance: null, step: null, stepTimeout: null}"
                        .formatted(LOCAL_START, UUID.randomUUID()));
        assertThat(clock.awaitReady().starts()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2001-02-03T04:05:06Z", "2061-02-03T04:05:06Z"})
    void setShowsInEveryWayToReadTheDateAndLeavesTheUptime(Instant date) throws IOException {
        Uptime before = Uptime.of(namespace, BOX);
        Instant asked = Instant.now();
        clock.change("start: '" + date + "'");
        JsonNode seen = Guests.probe(namespace, BOX, "look", "/", "/tmp");
        Instant latest = date.plus(Duration.between(asked, Instant.now()));

        for (String way : List.of("/vdso", "/syscall", "/gettimeofday", "/time", "/files/~1", "/files/~1tmp")) {
            assertThat(Guests.date(seen.at(way))).as(way).isBetween(date, latest);
        }
        clock.assertWasSetTo(date, asked);
        Uptime.of(namespace, BOX).assertGoesOnFrom(before);
        assertThat(namespace.awaitPod(BOX).getMetadata().getUid()).isEqualTo(podUid);
    }

    @ParameterizedTest
    @ValueSource(ints = {-3650, 3650})
    @Slow
    void sleepThatIsUnderWayKeepsItsLengthAcrossASet(int days) {
        // On a slow machine the waits can end before the set lands, which shows nothing.
        eventually("a set in the midst of the waits").until(() -> {
            putTheClockBack();
            Instant began = Instant.now();
            try (Witness waits = new Witness(namespace, BOX, "waits", "5")) {
                clock.change("start: '" + START.plus(Duration.ofDays(days)) + "'");
                List<JsonNode> ended = waits.endedWaits();
                assertEachTook(ended, Duration.ofSeconds(5), Duration.between(began, Instant.now()));
                return ended.stream()
                        .allMatch(wait -> Guests.length(wait.get("wall")).abs().compareTo(DAY) > 0);
            }
        });
    }

    @Test
    void advanceEndsASleepATimerfdAPollAndAJavaDelay() throws IOException {
        Instant began = Instant.now();
        Timeline before = clock.line();
        try (Witness waits = new Witness(namespace, BOX, "waits", "3600");
                Dialogue java = new Dialogue(namespace.kubectl(
                        "exec",
                        BOX,
                        "--container=jvm",
                        "--",
                        "java",
                        "-Xint",
                        "-XX:+UseSerialGC",
                        Scheduled.class.getName()))) {
            assertThat(java.next()).isEqualTo("scheduled");

            assertThat(clock.change("advance: 1d").clockSummary()).endsWith("(+1d)");

            List<JsonNode> ended = waits.endedWaits();
            Duration delay = Duration.parse(java.next());
            Duration most = DAY.plus(Duration.between(began, Instant.now()));
            assertEachTook(ended, DAY, most);
            assertThat(delay).isBetween(DAY, most);
        }
        clock.assertRunsOn(moved(before, DAY));
    }

    @Test
    void twoHoursOfSleepTakeTwoSecondsAtTheRate3600() throws IOException {
        Timeline before = clock.line();
        clock.change("rate: 3600");
        Timeline fast = clock.line();
        assertThat(Duration.between(before.dateAt(fast.at()), fast.date()))
                .as("how far the change moved the date")
                .isCloseTo(Duration.ZERO, TOLERANCE);

        Instant began = Instant.now();
        try (Witness waits = new Witness(namespace, BOX, "waits", "7200")) {
            List<JsonNode> ended = waits.endedWaits();
            assertEachTook(
                    ended,
                    Duration.ofHours(2),
                    Duration.between(began, Instant.now()).multipliedBy(3600));
        }
        clock.assertRunsOn(new Timeline(fast.at(), fast.date(), Rate.of(BigDecimal.valueOf(3600))));
    }

    @Test
    void standingClockMovesOnlyByItsStepsAndEachWakesTheGuest() throws IOException {
        clock.change("rate: 0");
        Timeline standing = clock.line();
        try (Witness minutes = new Witness(namespace, BOX, "minutes", "30")) {
            clock.assertRunsOn(standing);

            clock.change("advance: 30m, step: 1m, stepTimeout: 1m");

            for (int minute = 1; minute <= 30; minute++) {
                assertEachTook(List.of(minutes.next()), Duration.ofMinutes(minute), Duration.ofMinutes(minute));
            }
        }
        clock.assertRunsOn(moved(standing, Duration.ofMinutes(30)));
    }

    @Test
    void imageWithoutZoneDataHasTheTimeZone() {
        assertThat(eventually("the first line of the log")
                        .until(namespace.kubectl("logs", BOX, "--container=main")::output, log -> !log.isEmpty()))
                .isEqualTo("2031-03-01 01 CET");
        assertThat(namespace
                        .exec(BOX, "sh", "-c", "echo $TZ; date +%H%Z; unset TZ; date +%H%Z; date -d 2031-07-01 +%Z")
                        .lines())
                .containsExactly("Europe/Berlin", "01CET", "01CET", "CEST");
    }

    @Test
    @Slow
    void newResetGoesBackToTheBeginningPlusTheAdvanceAndItsRemovalDoesNothing() throws IOException {
        clock.change("rate: 0, advance: 1d");
        assertThat(clock.line().date()).isAfter(START.plus(DAY));

        clock.change("reset: again");
        clock.assertRunsOn(standingAt(START.plus(DAY)));

        clock.change("rate: 1");
        Timeline running = clock.line();
        clock.change("reset: null");
        clock.assertRunsOn(running);
        assertThat(clock.line()).isEqualTo(running);
    }

    @Test
    @Slow
    void loweringTheAdvanceSetsOnlyTheDateBack() throws IOException {
        clock.change("rate: 0, advance: 3d");
        Timeline before = clock.line();
        JsonNode monotonic = Guests.probe(namespace, BOX, "look").get("monotonicVdso");

        clock.change("advance: 1d");

        clock.assertRunsOn(moved(before, Duration.ofDays(-2)));
        assertThat(Guests.probe(namespace, BOX, "look").get("monotonicVdso")).isEqualTo(monotonic);
    }

    @Test
    @Slow
    void removingTheStepOnTheWayJumpsTheRest() throws IOException {
        Timeline before = clock.line();
        clock.ask("advance: 365d, step: 1s");
        assertThat(clock.awaitAdvanceBeyond(Duration.ZERO)
                        .condition("Reconciling")
                        .orElseThrow())
                .satisfies(progress -> assertThat(progress.getReason()).isEqualTo("Advancing"))
                .satisfies(progress -> assertThat(progress.getMessage()).startsWith("Advanced by "));

        clock.change("step: null");

        clock.assertRunsOn(moved(before, Duration.ofDays(365)));
    }

    @Test
    @Slow
    void pausedSandboxTakesAChangeWithoutRunningAndItsStepsWait(TestCluster cluster) throws IOException {
        clock.change("rate: 0");
        Guests.pause(namespace, BOX);
        Instant frozenAt = clock.line().date();

        assertThat(clock.change("advance: 1d").clock().frozenAt())
                .isEqualTo(frozenAt.plus(DAY).toString());
        assertThat(SteeredClock.advanced(clock.change("advance: 2d, step: 1h"))).isEqualTo(DAY);
        assertThat(Sentry.of(cluster, namespace, BOX).isPaused()).isTrue();

        Guests.resume(namespace, BOX);
        clock.assertRunsOn(standingAt(frozenAt.plus(Duration.ofDays(2))));
    }

    @Test
    @Slow
    void pauseThatContinuesRunsOnAtTheRate() throws Exception {
        clock.change("pause: continue, rate: 60");
        Timeline before = clock.line();

        Guests.pause(namespace, BOX);
        Thread.sleep(1000);
        Guests.resume(namespace, BOX);

        clock.assertRunsOn(before);
    }

    @Test
    @Slow
    void refusedEditLeavesTheClockAlone() throws IOException {
        Timeline before = clock.line();

        clock.ask("start: '2116-06-01T00:00:00Z', advance: 146y, rate: 60");

        assertThat(condition(new SandboxHandle(namespace, BOX).await("InvalidClock"), "Stalled", "message"))
                .contains("spec.clock.advance", "146y", "past 2261");
        clock.assertRunsOn(before);
        assertThat(clock.line()).isEqualTo(before);
    }

    @Test
    @Slow
    void steadyClockWritesNothing() {
        clock.change("rate: 60");
        JsonNode sandbox = namespace.get("sbx/" + BOX);
        String report = report();

        // An edit of the pod makes both the node and the controller look again.
        namespace.kubectl("annotate", "pod/" + BOX, "look=again").output();

        eventually("nothing to change").during(Duration.ofSeconds(3)).untilAsserted(() -> {
            assertThat(namespace.get("sbx/" + BOX)).isEqualTo(sandbox);
            assertThat(report()).isEqualTo(report);
        });
    }

    private String report() {
        return namespace.awaitPod(BOX).getMetadata().getAnnotations().get(Names.REPORT_ANNOTATION);
    }

    private static void assertEachTook(List<JsonNode> waits, Duration least, Duration most) {
        assertThat(waits)
                .allSatisfy(
                        wait -> assertThat(Guests.length(wait.get("monotonic"))).isBetween(least, most));
    }

    private static Timeline moved(Timeline line, Duration by) {
        return new Timeline(line.at(), line.date().plus(by), line.rate());
    }

    private static Timeline standingAt(Instant date) {
        return new Timeline(Instant.EPOCH, date, Rate.STANDING);
    }
}
