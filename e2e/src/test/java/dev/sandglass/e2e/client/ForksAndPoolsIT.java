package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.client.Refusals.assertFails;
import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.client.Exec;
import dev.sandglass.client.ExecResult;
import dev.sandglass.client.PoolHandle;
import dev.sandglass.client.PoolRequest;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.client.SandglassException;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Many sandboxes at once, through the client and the command. */
@EndToEnd
class ForksAndPoolsIT {
    private static final SandboxRequest BUSYBOX = SandboxRequest.fromImage("busybox:stable");

    @AutoClose
    private Sandglass client;

    @BeforeEach
    void connect(UserShell user) {
        client = Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
    }

    @Test
    void forksGoOnWithTheirSourcesProcessesOnTheirOwnDates(TestNamespace namespace) {
        SandboxHandle source = client.create(BUSYBOX);
        source.exec("sh", "-c", "echo source > /note; sleep 7200 </dev/null >/dev/null 2>&1 &");

        List<SandboxHandle> forks = source.fork(inYears(source, 2));
        source.close();

        forks.get(0).exec("sh", "-c", "echo changed > /note");
        assertThat(forks)
                .extracting(fork -> sh(fork, "date +%Y; cat /note; ps -o args | grep '^sleep'"))
                .containsExactly("2030\nchanged\nsleep 7200", "2031\nsource\nsleep 7200");
        assertThatThrownBy(() -> forks.get(0).fork(List.of(BUSYBOX))).isInstanceOf(IllegalArgumentException.class);
        awaitOnly(namespace, forks.get(0).name(), forks.get(1).name());
    }

    @Test
    @Slow
    void tenForksOfRedisHaveItsDataAndTheirOwnDatesAndRandomBytes(TestCluster cluster) throws IOException {
        SandboxHandle source = client.create(WorkbenchImage.request(cluster).command("redis-server", "--save", ""));
        sh(source, "until redis-cli set kept work; do sleep 0.1; done");
        // The process that draws has begun before the capture, so it is the same one in every fork.
        sh(source, """
                python3 -c 'import os, time
                os.getrandom(16); open("/begun", "w")
                while not os.path.exists("/go"): time.sleep(0.5)
                print(os.getrandom(16).hex())' </dev/null >/drawn 2>&1 &
                until test -e /begun; do sleep 0.1; done""");

        List<SandboxHandle> forks = source.fork(inYears(source, 10));

        for (int index = 0; index < forks.size(); index++) {
            SandboxHandle fork = forks.get(index);
            assertThat(sh(fork, "redis-cli get kept")).isEqualTo("work");
            assertThat(Guests.date(sh(fork, "redis-cli time | head -n 1")).toString())
                    .startsWith(2030 + index + "-06-");
            fork.exec("redis-cli", "append", "kept", " of " + fork.name());
        }
        assertThat(forks)
                .hasSize(10)
                .allSatisfy(fork -> assertThat(sh(fork, "redis-cli get kept")).isEqualTo("work of " + fork.name()));
        assertThat(sh(source, "redis-cli get kept")).isEqualTo("work");
        assertThat(forks.stream()
                        .map(fork -> sh(fork, "touch /go; until test -s /drawn; do sleep 0.1; done; cat /drawn"))
                        .toList())
                .allMatch(bytes -> bytes.matches("[0-9a-f]{32}"))
                .doesNotHaveDuplicates();
    }

    @Test
    @Slow
    void forksThatFailOrAreInterruptedLeaveNothing(UserShell user, TestNamespace namespace) throws Exception {
        SandboxHandle source = client.create(BUSYBOX.name("copy-2"));

        assertFails(user.sandglass("fork", "copy-2", "--count", "3", "--name", "copy"), 1, "already exists");
        awaitOnly(namespace, "copy-2");

        SandboxRequest fork = SandboxRequest.fromSandbox("copy-2");
        assertThatThrownBy(() -> source.fork(List.of(fork, fork.command("other"))))
                .isInstanceOf(SandglassException.class)
                .hasMessageContaining("command");
        awaitOnly(namespace, "copy-2");

        Process unschedulable = user.bash("exec sandglass fork copy-2 --count 2 --requests cpu=9999")
                .start();
        try {
            eventually("the forks").until(() -> namespace.names("sbx").size() == 3);
        } finally {
            unschedulable.destroy();
        }
        unschedulable.waitFor();
        awaitOnly(namespace, "copy-2");
    }

    @Test
    void poolServesLeasesUntilItIsClosed(UserShell user, TestNamespace namespace) {
        SandboxRequest members = BUSYBOX.clockStart(Instant.parse("2000-01-01T00:00:00Z"))
                .command("sh", "-c", "echo member; exec cat")
                .resourceRequest("memory", "32Mi")
                .resourceLimit("memory", "128Mi");
        SandboxHandle lease;
        try (PoolHandle pool = client.createPool(PoolRequest.of(members, 1))) {
            lease = pool.lease();
        }

        awaitOnly(namespace, lease.name());
        assertThat(sh(lease, "date +%Y; cat /sys/fs/cgroup/memory/memory.limit_in_bytes"))
                .isEqualTo("2000\n" + (128 << 20));
        eventually("the member's logs")
                .until(() -> user.sandglass("logs", lease.name()).stdout(), "member\n"::equals);
    }

    private static List<SandboxRequest> inYears(SandboxHandle source, int count) {
        return IntStream.range(2030, 2030 + count)
                .mapToObj(year ->
                        SandboxRequest.fromSandbox(source.name()).clockStart(Instant.parse(year + "-06-01T00:00:00Z")))
                .toList();
    }

    private static String sh(SandboxHandle sandbox, String script) {
        ExecResult result = sandbox.exec(Exec.of("sh", "-ec", script).timeout(Eventually.PATIENCE));
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        return result.stdout().strip();
    }

    private static void awaitOnly(TestNamespace namespace, String... sandboxes) {
        eventually("all else to go")
                .untilAsserted(() -> assertThat(namespace.names("sbx,sbxsnap,sbxpool,sbxclock"))
                        .map(name -> name.replace("sandbox.sandglass.dev/", ""))
                        .containsExactlyInAnyOrder(sandboxes));
    }
}
