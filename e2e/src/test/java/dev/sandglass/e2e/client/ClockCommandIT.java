package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.client.ClockHandle;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.pool.PoolHandle;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The command and the client steer real guests. Their clocks stand, so each date is exact. */
@EndToEnd
class ClockCommandIT {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    @Test
    void guestHasEachChangeWhenItsVerbReturns(UserShell user, TestNamespace namespace) {
        succeed(user, "create --name box --clock-rate 0 --clock-start " + START);

        succeed(user, "clock advance box 30d");
        assertThat(dateIn(namespace)).isEqualTo("2030-01-31T00:00:00Z");
        succeed(user, "clock advance box --to 2030-01-31T00:03:00Z --step 1m");
        assertThat(dateIn(namespace)).isEqualTo("2030-01-31T00:03:00Z");
        assertThat(succeed(user, "clock box")).contains("2030-01-31T00:03:00Z", "(+30d3m, 0x)");
        succeed(user, "clock set box 2116-01-01T00:00:00Z");
        assertThat(dateIn(namespace)).isEqualTo("2116-01-01T00:00:00Z");

        assertThat(succeed(user, "clock rate box 60")).contains("at the rate 60");
        assertThat(namespace.get("sbx/box").at("/status/starts").asInt()).isEqualTo(1);
    }

    @Test
    @Slow
    void refusedAdvanceIsTakenBack(UserShell user, TestNamespace namespace) {
        succeed(user, "create --name box --clock-rate 0 --clock-start 2116-12-01T00:00:00Z");

        assertThat(user.sandglass("clock", "advance", "box", "146y").stderr()).contains("(InvalidClock)", "taken back");

        namespace.awaitCondition("sbx/box", "Ready");
        assertThat(dateIn(namespace)).isEqualTo("2116-12-01T00:00:00Z");
    }

    @Test
    @Slow
    void stepsShowABarAndOutlastTheTimeout(UserShell user) {
        user.sandglass("create", "--name=box", "--", "sh", "-c", "while :; do :; done")
                .output();

        Result advanced = user.sandglass(
                InputStream.nullInputStream(), true, "clock advance box 25m --step 1m --timeout 20s".split(" ", -1));

        assertThat(advanced.stderr()).containsPattern("\\[#+\\.+] \\d+% sandbox box: Advanced by \\d+m of 25m");
        assertThat(advanced.exitCode()).as(advanced.stderr()).isZero();
    }

    @Test
    @Slow
    void leaseHasItsOwnDateAndAdvancesAtOnceAllCount(UserShell user, TestNamespace namespace) {
        PoolHandle.create(namespace, "shells", "size: 1, warm: 1, image: 'busybox:stable', clock: {rate: 0}");
        try (Sandglass client = connect(user)) {
            SandboxHandle lease =
                    client.create(SandboxRequest.fromPool("shells").clockStart(START));
            ClockHandle clock = lease.clock();
            assertDate(lease, START);

            CompletableFuture.allOf(Stream.<Runnable>of(
                                    () -> clock.advance(Duration.ofDays(1)),
                                    () -> clock.advance(Duration.ofDays(2), Duration.ofDays(1)),
                                    () -> clock.advance(Duration.ofDays(4)))
                            .map(advance -> CompletableFuture.runAsync(advance, task -> new Thread(task).start()))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
            assertDate(lease, START.plus(Duration.ofDays(7)));

            lease.pause();
            clock.set(START);
            clock.advanceTo(START.plusSeconds(60));
            lease.resume();
            assertDate(lease, START.plusSeconds(60));
        }
    }

    @Test
    @Slow
    void clockContinuesAfterAStopInItsTimeZone(UserShell user) {
        try (Sandglass client = connect(user)) {
            SandboxHandle sandbox = client.create(SandboxRequest.fromImage("busybox:stable")
                    .clockStart(START)
                    .clockContinue()
                    .clockTimeZone(ZoneId.of("Asia/Tokyo")));
            sandbox.clock().rate(3600);
            sandbox.clock().rate(0);
            Instant before = sandbox.clock().now();

            sandbox.stop(SaveOnStop.FILESYSTEM);
            sandbox.start();

            eventually("the command")
                    .until(() -> sandbox.exec("cat", "/proc/1/cmdline").stdout(), line -> !line.contains("gate"));
            assertThat(before).isAfter(START);
            assertDate(sandbox, before);
            assertThat(sandbox.exec("date", "+%z").stdout()).isEqualTo("+0900\n");
        }
    }

    private static Sandglass connect(UserShell user) {
        return Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
    }

    private static void assertDate(SandboxHandle sandbox, Instant date) {
        assertThat(sandbox.clock().now()).isEqualTo(date);
        assertThat(sandbox.exec("date", "+%s").stdout()).isEqualTo(date.getEpochSecond() + "\n");
    }

    private static Instant dateIn(TestNamespace namespace) {
        return Guests.date(namespace.exec("box", "date", "+%s"));
    }

    private static String succeed(UserShell user, String words) {
        Result result = user.sandglass(words.split(" ", -1));
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        return result.stdout();
    }
}
