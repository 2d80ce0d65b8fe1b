package dev.sandglass.e2e.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Software as Debian ships it, on a clock that is steered. */
@EndToEnd
@Slow
@Lengthy
class SteeredSoftwareIT {
    /** A busy machine may take more than the default second for a job. */
    private static final String BY_MINUTES = "step: 1m, stepTimeout: 1m";

    @BeforeAll
    static void loadImage(TestCluster cluster) throws IOException {
        Workbench.load(cluster);
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void steppedDayRunsEveryJobExpiresAKeyAndKeepsConnections(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        SteppedDay day = new SteppedDay(cluster, namespace);
        day.bench().sql("alter role postgres password 'test'");
        try (Dialogue redis = new Dialogue(namespace, "day", "redis-cli", "-h", "127.0.0.1");
                Dialogue postgres =
                        new Dialogue(namespace, "day", "psql", "-Atq", "postgresql://postgres:test@127.0.0.1")) {
            // Both clients would connect anew without a word.
            long client = Long.parseLong(redis.ask("client id"));
            long backend = Long.parseLong(postgres.ask("select pg_backend_pid();"));
            assertThat(List.of(redis.ask("set short 1 ex 43200"), redis.ask("set long 1 ex 129600")))
                    .containsOnly("OK");

            day.clock().change("advance: 1d, " + BY_MINUTES);

            assertThat(Long.parseLong(redis.ask("client id"))).isEqualTo(client);
            assertThat(Long.parseLong(postgres.ask("select pg_backend_pid();"))).isEqualTo(backend);
            assertThat(redis.ask("exists short")).isEqualTo("0");
            assertThat(Long.parseLong(redis.ask("ttl long"))).isBetween(1L, 43200L);
        }

        List<Duration> runs = day.runs();
        assertThat(runs).hasSize(SteppedDay.JOBS);
        for (int job = 0; job < SteppedDay.JOBS; job++) {
            Duration due = Duration.ofMinutes(10L * (job + 1));
            assertThat(runs.get(job)).isBetween(due, due.plusMinutes(2));
        }
    }

    @Test
    void berlinsShortNightHasItsMidnightJobAndNoHourTwo(TestNamespace namespace) {
        Workbench bench = Workbench.start(
                namespace, "berlin", "clock: {timeZone: Europe/Berlin, start: '2028-03-25T23:30:30', rate: 0}");
        // The sleep of coreutils asks for a nanosecond more than it is given, so one of 60 s would take two steps.
        bench.sh("""
                exec </dev/null >/dev/null 2>&1
                echo '0 0 * * * root date -Iminutes >>/midnights' >/etc/cron.d/midnight
                cron
                while :; do date +%R; sleep 59; done >/minutes &""");

        new SteeredClock(namespace, "berlin").change("advance: 3h, " + BY_MINUTES);

        assertThat(bench.sh("cat /midnights")).isEqualTo("2028-03-26T00:00+01:00");
        assertThat(bench.sh("cat /minutes").lines())
                .containsSequence("01:58", "01:59", "03:00", "03:01")
                .endsWith("03:30");
    }

    @Test
    void stopAndStartThatContinueLeaveAKeyItsRemainingTtl(TestNamespace namespace) throws InterruptedException {
        Workbench bench = Workbench.start(
                namespace, "cache", "saveOnStop: memory, clock: {offset: -30d, advance: 1d, onRestore: Continue}");
        bench.sh(Workbench.START_REDIS);
        Instant began = Instant.now();
        Duration before = monotonicAfter(bench, "redis-cli set kept work ex 3600");

        Guests.ask(namespace, "cache", "Stopped");
        bench.sandbox().await("Stopped");
        Duration stopped = Duration.ofSeconds(15);
        Thread.sleep(stopped.toMillis());
        Guests.ask(namespace, "cache", "Running");
        assertThat(bench.sandbox()
                        .await("Running", 2)
                        .at("/restored/jumpSeconds")
                        .asLong(-1))
                .isZero();

        Duration spent = Duration.ofHours(1).minusMillis(Long.parseLong(bench.sh("redis-cli pttl kept")));
        Duration passed = monotonicAfter(bench, "true").minus(before);
        Duration ran = Duration.between(began, Instant.now()).minus(stopped);
        assertThat(List.of(spent, passed)).allSatisfy(time -> assertThat(time).isBetween(Duration.ZERO, ran));
    }

    private static Duration monotonicAfter(Workbench bench, String command) {
        return Duration.ofNanos(Long.parseLong(
                bench.sh(command + " >/dev/null; python3 -c 'import time; print(time.monotonic_ns())'")));
    }
}
