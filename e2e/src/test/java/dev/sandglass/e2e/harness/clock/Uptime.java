package dev.sandglass.e2e.harness.clock;

import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What a guest's {@code /proc} says of its boot, at some moment between two of this machine's.
 *
 * @param firstStart how long after the boot the container's first process started, which is what {@code ps} goes by
 * @param newStart the same for a process that has just started
 */
public record Uptime(
        Instant asked,
        Duration uptime,
        Instant boot,
        Instant date,
        Duration firstStart,
        Duration newStart,
        Instant answered) {
    private static final Duration TICK = Duration.ofMillis(10);
    private static final String SCRIPT = """
            cut -d ' ' -f 1 /proc/uptime; sed -n 's/^btime //p' /proc/stat; date +%s
            cut -d ' ' -f 22 /proc/1/stat /proc/self/stat""";

    public static Uptime of(TestNamespace namespace, String pod) {
        Instant asked = Instant.now();
        List<String> lines = namespace.exec(pod, "sh", "-ec", SCRIPT).lines().toList();
        return new Uptime(
                asked,
                Durations.ofSeconds(new BigDecimal(lines.get(0))),
                Guests.date(lines.get(1)),
                Guests.date(lines.get(2)),
                TICK.multipliedBy(Long.parseLong(lines.get(3))),
                TICK.multipliedBy(Long.parseLong(lines.get(4))),
                Instant.now());
    }

    /** Proves that whatever has moved the date since then has moved the boot with it. */
    public void assertGoesOnFrom(Uptime earlier) {
        Duration reading = Duration.between(asked, answered).plus(TOLERANCE);
        assertThat(uptime.minus(earlier.uptime))
                .as("the growth of the uptime")
                .isBetween(
                        Duration.ZERO, Duration.between(earlier.asked, answered).plus(TOLERANCE));
        // Both dates are in whole seconds.
        assertThat(Duration.between(boot, date)).as("the time since btime").isCloseTo(uptime, reading.plusSeconds(1));
        assertThat(firstStart).as("the start of the first process").isCloseTo(earlier.firstStart, TICK);
        // gVisor 20240729 shows 0 for every process.
        if (TestCluster.stack() == Stack.CURRENT) {
            assertThat(newStart).as("the start of a new process").isCloseTo(uptime, reading);
        }
    }
}
