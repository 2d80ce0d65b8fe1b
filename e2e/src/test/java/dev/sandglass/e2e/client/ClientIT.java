package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.client.Refusals.assertFails;
import static dev.sandglass.e2e.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.Exec;
import dev.sandglass.client.ExecResult;
import dev.sandglass.client.PoolRequest;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.pool.PoolHandle;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The Java client, on real guests. The tests share one sandbox where they can. */
@EndToEnd
@Lengthy
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClientIT {
    private static final SandboxRequest BUSYBOX = SandboxRequest.fromImage("busybox:stable");
    private static final Instant START = Instant.parse("2038-01-19T03:14:00Z");

    private Sandglass client;
    private SandboxHandle shared;

    @BeforeAll
    void start(UserShell user) {
        client = Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
        shared = client.create(BUSYBOX.clockStart(START));
    }

    @AfterAll
    void close() {
        client.close();
    }

    @Test
    void clockIsTheGuestsAndStandsDuringAPause() {
        shared.pause();
        Instant frozen = shared.guestTime();
        assertFails(() -> shared.exec("true"), "Paused");
        assertThat(shared.guestTime()).isEqualTo(frozen).isAfter(START);
        shared.resume();

        Instant before = shared.guestTime();
        Instant read = Guests.date(shared.exec("date", "+%s").stdout());
        assertThat(read).isBetween(before.minusSeconds(2), shared.guestTime().plusSeconds(1));
    }

    @Test
    void argumentsAndStreamsArriveUnchanged() {
        String awkward = "a b+c&d=%20 \"é\"\n$HOME";
        assertThat(shared.exec("sh", "-c", "printf %s \"$1\"; printf \"[$2]\" >&2; exit 255", "sh", awkward, ""))
                .isEqualTo(new ExecResult(255, awkward, "[]"));

        byte[] data = noise(3 << 20);
        var echoed = new ByteArrayOutputStream();
        shared.exec(Exec.of("cat").stdin(new ByteArrayInputStream(data)).stdout(echoed));
        assertThat(Arrays.mismatch(echoed.toByteArray(), data)).isEqualTo(-1);
    }

    /** The client sends a keep-alive after five silent seconds. */
    @Test
    void keepAliveDoesNotDisturbASilentCommand() {
        assertThat(shared.exec("sh", "-c", "sleep 6; echo awake")).isEqualTo(new ExecResult(0, "awake\n", ""));
    }

    @Test
    void endlessCommandIsGivenUp() {
        assertFails(() -> shared.exec(Exec.of("sleep", "3600").timeout(Duration.ofSeconds(1))), "Timeout");
        assertFails(() -> shared.exec("head", "-c", "34000000", "/dev/zero"), "OutputTooLarge");
    }

    @Test
    void filesAndFoldersGoBothWays(@TempDir Path folder) throws IOException {
        byte[] data = noise(200_000);
        Path source = folder.resolve("source");
        Files.write(Disk.withParents(source.resolve("deep/data")), data);
        Disk.writeProgram(source.resolve("hello"), "#!/bin/sh\necho hello\n");

        shared.upload(source, "/new/a folder");
        shared.upload(source.resolve("hello"), "-program");
        shared.download("/new/a folder", folder.resolve("copy"));
        shared.download("/new/a folder/deep/data", folder.resolve("one/data"));

        assertThat(shared.exec("./-program").stdout()).isEqualTo("hello\n");
        assertThat(shared.exec("date", "-r", "/new/a folder/hello", "+%Y").stdout())
                .isEqualTo("2038\n");
        assertThat(folder.resolve("copy/hello")).isExecutable();
        assertThat(folder.resolve("copy/deep/data")).hasBinaryContent(data);
        Path large = Files.write(folder.resolve("large"), new byte[3 << 20]);
        assertFails(() -> shared.upload(large, "/proc/unwritable"), "CopyFailed");
        assertFails(() -> shared.download("/missing", folder.resolve("one/data")), "CopyFailed");
        assertThat(folder.resolve("one/data")).hasBinaryContent(data);
    }

    @Test
    void openedSandboxRunsACommandOnItsClockAndOtherMethodsWaitForTheRest() {
        try (SandboxHandle early = client.open(BUSYBOX.clockStart(START))) {
            assertFails(() -> early.exec("/missing"), "NoSuchProgram");
            assertThat(early.exec("date", "+%Y").stdout()).isEqualTo("2038\n");
        }
        try (SandboxHandle early = client.open(BUSYBOX.clockStart(START))) {
            assertThat(early.exec("date", "+%Y").stdout()).isEqualTo("2038\n");
            assertThat(early.phase()).isEqualTo(Phase.RUNNING);
            assertThat(early.logs()).isEmpty();
        }
        try (SandboxHandle early = client.open(BUSYBOX)) {
            Exec cat = Exec.of("cat").stdin(new ByteArrayInputStream(new byte[] {'i', 'n'}));
            assertThat(early.exec(cat).stdout()).isEqualTo("in");
        }
    }

    @Test
    void closingAnAttachedHandleLeavesTheSandbox() {
        client.attach(shared.name()).close();

        assertThat(shared.phase()).isEqualTo(Phase.RUNNING);
    }

    @Test
    void closingTheClientDeletesAllThatIsNotKept(UserShell user, TestNamespace namespace) {
        PoolHandle.create(
                namespace,
                "shells",
                "size: 1, warm: 1, image: 'busybox:stable', clock: {start: '2000-01-01T00:00:00Z'}");
        try (Sandglass own = Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            SandboxHandle lease = own.lease("shells");
            assertThat(lease.exec("sh", "-c", "date +%Y | tee /year").stdout()).isEqualTo("2000\n");
            lease.snapshot(SnapshotType.FILESYSTEM, "kept").keep();
            assertThat(lease.snapshot(SnapshotType.FILESYSTEM).guestTime()).isBefore("2001-01-01T00:00:00Z");

            SandboxHandle restored =
                    own.create(SandboxRequest.fromSnapshot("kept").clockStart(START));
            restored.exec("sh", "-c", "date +%Y >> /year");
            restored.stop(SaveOnStop.FILESYSTEM);
            assertFails(restored::guestTime, "Stopped");
            restored.start();
            assertThat(restored.exec("cat", "/year").stdout()).isEqualTo("2000\n2038\n");
        }

        eventually("the deletions")
                .untilAsserted(
                        () -> assertThat(user.sandglass("list", "-o", "name").stdout())
                                .isEqualTo("pool/shells\nsnapshot/kept\n"));
    }

    @Test
    @Slow
    void allThatAKilledClientHasNotKeptGoesByItself(UserShell user, TestNamespace namespace) throws Exception {
        namespace.apply("""
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {name: unscheduled}
                spec: {image: "busybox:stable", nodeSelector: {place: nowhere}}
                """);
        Process holder = Command.of()
                .withAll(Jvm.launch(Holder.class))
                .with(user.kubeconfig())
                .start();
        try {
            assertThat(holder.inputReader(UTF_8).lines().anyMatch("holding"::equals))
                    .isTrue();
            assertThat(namespace.names("sbxpool")).hasSize(1);
            eventually("the last snapshot")
                    .until(() -> namespace.names("sbxsnap").size() == 3);
            for (String resource : List.of("sbx/held", "sandboxsnapshot/unkept", "sandboxsnapshot/awaited")) {
                Callable<String> end =
                        () -> namespace.get(resource).at("/status/expiresAt").asText();
                String first = eventually("the end of " + resource).until(end, text -> !text.isEmpty());
                eventually("a later end of " + resource).until(end, latest -> !latest.equals(first));
                assertThat(namespace.get(resource).at("/metadata/generation").asInt())
                        .isOne();
            }
        } finally {
            holder.destroyForcibly();
        }

        eventually("the sandbox, the pool, their pods and two snapshots to go")
                .untilAsserted(() -> assertThat(namespace.names("sbx,sbxpool,sbxclock,pods,sbxsnap"))
                        .containsOnly(
                                "sandbox.sandglass.dev/unscheduled",
                                "pod/unscheduled",
                                "sandboxsnapshot.sandglass.dev/kept"));
        assertThat(namespace.get("sandboxsnapshot/kept").at("/metadata").has("deletionTimestamp"))
                .isFalse();
    }

    /** Holds a pool, a sandbox and its snapshots, and waits for a capture that cannot begin, until it is killed. */
    static final class Holder {
        private Holder() {}

        public static void main(String[] arguments) {
            Sandglass client = Sandglass.builder()
                    .kubeconfig(Path.of(arguments[0]))
                    .abandonAfter(Duration.ofSeconds(15))
                    .connect();
            SandboxHandle held = client.create(BUSYBOX.name("held"));
            client.createPool(PoolRequest.of(BUSYBOX, 1));
            held.snapshot(SnapshotType.FILESYSTEM, "kept").keep();
            held.snapshot(SnapshotType.FILESYSTEM, "unkept");
            System.out.println("holding");
            client.attach("unscheduled").snapshot(SnapshotType.FILESYSTEM, "awaited");
        }
    }

    private static byte[] noise(int length) {
        byte[] data = new byte[length];
        new Random(1).nextBytes(data);
        return data;
    }
}
