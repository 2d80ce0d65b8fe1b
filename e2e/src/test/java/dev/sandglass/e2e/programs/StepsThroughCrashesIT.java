package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.Component;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Disruptive
class StepsThroughCrashesIT {
    private static final Instant START = Instant.parse("2028-01-31T00:00:30Z");

    /** The clock stands, so a lost or doubled step leaves a gap in the dates at which this wakes. */
    private static final String LOG_EACH_MINUTE = """
            import os, time
            timer = os.timerfd_create(time.CLOCK_MONOTONIC)
            os.timerfd_settime(timer, initial=60, interval=60)
            while True:
                print(int(time.time()), flush=True)
                os.read(timer, 8)""";

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void killedAgentAndControllerLoseNoStepAndRepeatNone(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        Workbench.load(cluster);
        Workbench bench = Workbench.start(namespace, "box", "clock: {start: '%s', rate: 0}".formatted(START));
        SteeredClock clock = new SteeredClock(namespace, "box");
        bench.sh("""
                exec </dev/null >/dev/null 2>&1
                echo '*/10 * * * * root date +\\%%s >>/jobs' >/etc/cron.d/job
                cron
                python3 -c '%s' >/minutes &""".formatted(LOG_EACH_MINUTE));
        eventually("the timer to be armed")
                .until(() -> !bench.sh("cat /minutes").isEmpty());

        // No machine gets that far, so each kill lands on the way.
        clock.ask("advance: 100y, step: 1m, stepTimeout: 10m");
        clock.awaitAdvanceBeyond(Duration.ZERO);
        for (Component victim : List.of(cluster.agent(), cluster.controller())) {
            victim.kill();
            victim.awaitRestart();
            clock.awaitAdvanceBeyond(Duration.between(START, Guests.date(bench.sh("date +%s"))));
        }

        // Steps wait during a pause, which lets the test name an end that is still ahead.
        Guests.pause(namespace, "box");
        Duration total = clock.advanced().plusMinutes(30);
        clock.change("advance: " + total.toSeconds());
        Guests.resume(namespace, "box");

        List<Instant> minutes = LongStream.rangeClosed(0, total.toMinutes())
                .mapToObj(minute -> START.plus(Duration.ofMinutes(minute)))
                .toList();
        assertThat(bench.sh("cat /minutes").lines().map(Guests::date).toList()).isEqualTo(minutes);
        assertThat(bench.sh("cat /jobs").lines().map(Guests::date).toList())
                .isEqualTo(IntStream.iterate(10, minute -> minute < minutes.size(), minute -> minute + 10)
                        .mapToObj(minutes::get)
                        .toList());
        assertThat(clock.status().starts()).isEqualTo(1);
    }
}
