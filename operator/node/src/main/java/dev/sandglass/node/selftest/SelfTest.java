package dev.sandglass.node.selftest;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.Platform;
import dev.sandglass.node.engine.Runsc;
import dev.sandglass.node.engine.SandboxFlags;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.NativePrograms;
import dev.sandglass.node.sandbox.LaunchPlan;
import dev.sandglass.node.sandbox.Suspension;
import dev.sandglass.node.snapshot.memory.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Runs a real sandbox, and checks offset, freeze and restore from inside it.
 *
 * <p>Each reading is compared with the node's time before and after it, so a slow node cannot fail the test.
 */
public final class SelfTest {
    private static final Duration FIRST_OFFSET = Duration.ofDays(400);
    private static final Duration RESTORED_OFFSET = Duration.ofDays(-30);
    private static final Duration TOLERANCE = Duration.ofMillis(100);
    // gVisor turns the vDSO's fast path on with its second calibration.
    private static final Duration FAST_PATH_DELAY = Duration.ofMillis(1100);
    private static final Duration FREEZE = Duration.ofMillis(500);
    /** Between the checkpoint and its restore: enough to tell a monotonic clock that leaves this time out. */
    private static final Duration GAP = TOLERANCE.multipliedBy(3);

    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final String FIRST_ID = "self-test-first";
    private static final String RESTORED_ID = "self-test-restored";
    private static final String CONFIG = """
            {"ociVersion": "1.0.0",
             "root": {"path": "rootfs"},
             "process": {"user": {"uid": 0, "gid": 0}, "args": ["/guest", "tick"], "cwd": "/"},
             "linux": {"namespaces": [{"type": "pid"}, {"type": "network"}, {"type": "ipc"}, {"type": "uts"},
                                      {"type": "mount"}]}}
            """;

    /** What {@code sandglass-guest look} prints. Times are in nanoseconds. */
    record Look(long vdso, long syscall, long file, long monotonic, long rounds) {}

    private final Host host;
    private final NativePrograms programs;
    private final Path folder;
    private final Engine engine;
    private final List<String> flags;

    public SelfTest(Host host, NativePrograms programs, Path folder, Engine engine, Platform platform)
            throws IOException {
        this.host = host;
        this.programs = programs;
        this.folder = folder;
        this.engine = engine;
        this.flags = new SandboxFlags(host).withoutPod(engine, platform);
    }

    /** Fails with what the guest saw, or with what kept it from running. */
    public void run() throws IOException {
        clear();
        try {
            writeBundle();
            Look beforeCapture;
            Duration offsetAtCapture;
            Runsc first = runsc(FIRST_ID);
            try (GuestClock clock = create(first, FIRST_OFFSET)) {
                first.run("start");
                Deadline.sleep(FAST_PATH_DELAY);
                expect("with an offset", first, FIRST_OFFSET);
                beforeCapture = checkFreeze(first, clock);
                offsetAtCapture = clock.setting().offset();
                first.run("checkpoint", "--compression=none", "--image-path=" + folder.resolve("saved"));
            }
            first.run("delete", "--force");
            checkRestore(beforeCapture, offsetAtCapture);
        } finally {
            clear();
        }
    }

    private Look checkFreeze(Runsc sandbox, GuestClock clock) throws IOException {
        Path own = folder.resolve(FIRST_ID);
        new LaunchPlan(engine, flags, clock.sentry()).writeTo(own);
        Suspension suspension = new Suspension(host, programs.launcher(), root(), own);
        suspension.pause(PauseMode.FREEZE);
        Deadline.sleep(FREEZE);
        suspension.resume();
        if (clock.setting().frozenTotal().compareTo(FREEZE) < 0) {
            throw new IOException("a freeze did not stop the guest's clock");
        }
        return expect("after a freeze", sandbox, clock.setting().offset());
    }

    private void checkRestore(Look beforeCapture, Duration offsetAtCapture) throws IOException {
        Path saved = folder.resolve("saved");
        Path retimed = folder.resolve("retimed");
        Duration shift = RESTORED_OFFSET.minus(offsetAtCapture);
        Instant savedAt = Checkpoint.retime(saved, retimed, shift.toNanos(), "self-test");
        for (Path file : FileTree.list(retimed)) {
            Files.move(file, saved.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
        }
        Runsc restored = runsc(RESTORED_ID);
        try (GuestClock clock = create(restored, RESTORED_OFFSET)) {
            clock.expectRestore(savedAt);
        }
        Deadline.sleep(GAP);
        restored.run("restore", "--detach", "--bundle=" + bundle(), "--image-path=" + saved);

        Look first = expect("after a restore", restored, RESTORED_OFFSET);
        Duration passed = Duration.ofNanos(first.monotonic() - beforeCapture.monotonic());
        // The guest reads the monotonic clock between its two readings of the date.
        Duration least =
                Duration.ofNanos(first.syscall() - beforeCapture.vdso()).minus(shift);
        Duration most = Duration.ofNanos(first.vdso() - beforeCapture.syscall()).minus(shift);
        if (passed.compareTo(least.minus(TOLERANCE)) < 0 || passed.compareTo(most.plus(TOLERANCE)) > 0) {
            throw new IOException(
                    "across a restore, the guest's monotonic clock moved by %s instead of %s".formatted(passed, least));
        }
        Deadline deadline = Deadline.after(TIMEOUT);
        while (look(restored).rounds() < first.rounds() + 2) {
            if (!deadline.sleepBeforeRetry(TOLERANCE)) {
                throw new IOException("after a restore at an earlier date, a sleeping process did not wake");
            }
        }
    }

    private GuestClock create(Runsc sandbox, Duration offset) throws IOException {
        Path pidFile = folder.resolve("sentry.pid");
        Files.deleteIfExists(pidFile);
        try (Host.Running create = sandbox.start("create", "--bundle=" + bundle(), "--pid-file=" + pidFile)) {
            GuestClock clock;
            try {
                clock = GuestClock.awaitSentry(create.pid(), pidFile, engine.controlAddress());
            } catch (IOException noSentry) {
                create.output(TIMEOUT); // If runsc failed, its words say more.
                throw noSentry;
            }
            try {
                clock.arm(new ClockOptions(new WallClock.Offset(offset), PauseMode.FREEZE));
                create.output(TIMEOUT);
                return clock;
            } catch (IOException e) {
                clock.close();
                throw e;
            }
        }
    }

    private Look expect(String when, Runsc sandbox, Duration offset) throws IOException {
        Instant earliest = Instant.now().plus(offset).minus(TOLERANCE);
        Look look = look(sandbox);
        Instant latest = Instant.now().plus(offset).plus(TOLERANCE);
        for (var seen : Map.of("vDSO", look.vdso(), "system call", look.syscall(), "file time", look.file())
                .entrySet()) {
            Instant date = Instant.EPOCH.plusNanos(seen.getValue());
            if (date.isBefore(earliest) || date.isAfter(latest)) {
                throw new IOException("%s, the guest's %s gave %s instead of a time between %s and %s"
                        .formatted(when, seen.getKey(), date, earliest, latest));
            }
        }
        return look;
    }

    private static Look look(Runsc sandbox) throws IOException {
        return Json.read(sandbox.exec("/guest", "look"), Look.class);
    }

    private void writeBundle() throws IOException {
        Path rootfs = Files.createDirectories(bundle().resolve("rootfs"));
        Files.copy(programs.guest(), rootfs.resolve("guest"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.writeString(bundle().resolve("config.json"), CONFIG);
        Files.createDirectories(folder.resolve("saved"));
    }

    /** Also clears what an agent left that died in its test. */
    private void clear() throws IOException {
        if (Files.exists(root())) {
            for (String id : List.of(FIRST_ID, RESTORED_ID)) {
                runsc(id).run("delete", "--force");
            }
        }
        // runsc's root stays: an earlier agent's test may have left a namespace mounted there.
        for (Path entry : FileTree.list(folder)) {
            if (!entry.equals(root())) {
                FileTree.delete(entry);
            }
        }
    }

    private Runsc runsc(String id) {
        return new Runsc(host, engine, flags, root(), id);
    }

    private Path root() {
        return folder.resolve("root");
    }

    private Path bundle() {
        return folder.resolve("bundle");
    }
}
