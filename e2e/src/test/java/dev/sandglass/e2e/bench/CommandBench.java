package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.Sandglass;
import dev.sandglass.e2e.bench.fixtures.DirectExec;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.python.InstalledClient;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One more {@code true} in a sandbox that is open, beside a plain exec by the streaming protocol on an open client. */
@Benchmark
class CommandBench {
    private static final int WARM_UP = 20;
    private static final int ROUNDS = WARM_UP + 41;
    /** containerd tidies up after an exec, which must not slow down the other side's round. */
    private static final int SETTLE_MILLIS = 30;

    private static final Goal A_THIRD = Goal.ratioAtMost(0.333);

    @Test
    void fromJava(TestNamespace namespace, UserShell user, Results results) throws Exception {
        Guests.start(namespace, "box", "");
        Samples command = Samples.times("one more command, Java");
        Samples plain = Samples.times("plain exec, Java");
        Samples unpaused = Samples.times("commands back to back, Java");
        try (Sandglass client =
                Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            SandboxHandle box = client.attach("box");
            for (int round = 0; round < ROUNDS; round++) {
                command.time(() -> assertThat(box.exec("true").exitCode()).isZero());
                Thread.sleep(SETTLE_MILLIS);
                plain.time(() -> DirectExec.runTrue(namespace, "box"));
                Thread.sleep(SETTLE_MILLIS);
            }
            // With no pause, the session has had no time to start the next runsc.
            for (int round = WARM_UP; round < ROUNDS; round++) {
                unpaused.time(() -> assertThat(box.exec("true").exitCode()).isZero());
            }
        }
        results.add(command.afterWarmUp(WARM_UP), plain.afterWarmUp(WARM_UP), A_THIRD);
        results.add(unpaused, plain.afterWarmUp(WARM_UP), null);
    }

    @Test
    void fromPython(@TempDir Path folder, TestCluster cluster, TestNamespace namespace, UserShell user, Results results)
            throws Exception {
        Guests.start(namespace, "box", "");
        InstalledClient client = InstalledClient.in(folder, cluster);
        Samples command = Samples.times("one more command, Python");
        Samples plain = Samples.times("plain exec, Python");
        client.python(user, client.tests().resolve("command_times.py"), "box", ROUNDS, SETTLE_MILLIS)
                .output()
                .lines()
                .map(line -> line.split(" ", -1))
                .forEach(nanos -> {
                    command.add(Duration.ofNanos(Long.parseLong(nanos[0])));
                    plain.add(Duration.ofNanos(Long.parseLong(nanos[1])));
                });
        results.add(command.afterWarmUp(WARM_UP), plain.afterWarmUp(WARM_UP), A_THIRD);
    }
}
