package dev.sandglass.node.selftest;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.clock.ClockSteering;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.clock.SentrySocket;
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
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Runs a real sandbox, and checks an offset, a set, an advance, a rate, a freeze and a restore from inside it.
 *
 * <p>Each reading is compared with the node's time before and after it, so a slow node cannot fail the test.
 */
public final class SelfTest {
    private static final Duration FIRST_OFFSET = Duration.ofDays(400);
    private static final Duration RESTORED_OFFSET = Duration.ofDays(-30);
    private static final Duration TOLERANCE = Duration.ofMillis(100);
    private static final Duration SKIP = Duration.ofHours(1);
    private static final Rate FAST = Rate.of(BigDecimal.valueOf(3600));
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
                expect("with an offset", first, FIRST_OFFSET);
                checkSteering(first, clock);
                beforeCapture = checkFreeze(first, clock);
                offsetAtCapture = clock.state().line().offset();
                first.run("checkpoint", "--compression=none", "--image-path=" + folder.resolve("saved"));
            }
            first.run("delete", "--force");
            checkRestore(beforeCapture, offsetAtCapture);
        } finally {
            clear();
        }
    }

    private void checkSteering(Runsc sandbox, GuestClock clock) throws IOException {
        try (ClockSteering steering = clock.steering(new SentrySocket(host, root(), FIRST_ID))) {
            steering.apply(request(RESTORED_OFFSET, Rate.REAL_TIME, Duration.ZERO), true);
            awaitRounds(
                    sandbox,
                    expect("after a set", sandbox, RESTORED_OFFSET).rounds() + 2,
                    "after a set to an earlier date");

            steering.apply(request(RESTORED_OFFSET, Rate.STANDING, Duration.ZERO), true);
            Look standing = look(sandbox);
            steering.apply(request(RESTORED_OFFSET, Rate.STANDING, SKIP), true);
            Look skipped = expect(
                    "after an advance",
                    sandbox,
                    new Timeline(
                            Instant.now(),
                            Instant.EPOCH.plusNanos(standing.vdso()).plus(SKIP),
                            Rate.STANDING));
            if (skipped.monotonic() - standing.monotonic() != SKIP.toNanos()) {
                throw new IOException("an advance did not move the guest's monotonic clock with its date");
            }
            awaitRounds(sandbox, standing.rounds() + 1, "after an advance");

            steering.apply(request(RESTORED_OFFSET, FAST, SKIP), true);
            Timeline line = clock.state().line();
            expect("at a rate", sandbox, new Timeline(line.at(), line.date(), FAST));
            steering.apply(request(FIRST_OFFSET, Rate.REAL_TIME, Duration.ZERO), true);
        }
    }

    private static ClockRequest request(Duration offset, Rate rate, Duration advance) {
        return new ClockRequest(
                new ClockOptions(new WallClock.Offset(offset), PauseMode.FREEZE),
                new Steering(rate, advance, null, Duration.ZERO, null),
                false,
                null);
    }

    private static void awaitRounds(Runsc sandbox, long rounds, String when) throws IOException {
        Deadline deadline = Deadline.after(TIMEOUT);
        while (look(sandbox).rounds() < rounds) {
            if (!deadline.sleepBeforeRetry(TOLERANCE)) {
                throw new IOException(when + ", a sleeping process did not wake");
            }
        }
    }

    private Look checkFreeze(Runsc sandbox, GuestClock clock) throws IOException {
        Path own = folder.resolve(FIRST_ID);
        new LaunchPlan(engine, flags, clock.sentry()).writeTo(own);
        Suspension suspension = new Suspension(host, programs.launcher(), root(), own);
        suspension.pause(PauseMode.FREEZE);
        Deadline.sleep(FREEZE);
        suspension.resume();
        if (clock.state().frozenTotal().compareTo(FREEZE) < 0) {
            throw new IOException("a freeze did not stop the guest's clock");
        }
        return expect("after a freeze", sandbox, clock.state().line().offset());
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
            clock.expectRestore(savedAt, Duration.ZERO);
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
        awaitRounds(restored, first.rounds() + 2, "after a restore at an earlier date");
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
                clock.arm(request(offset, Rate.REAL_TIME, Duration.ZERO), null);
                create.output(TIMEOUT);
                return clock;
            } catch (IOException e) {
                clock.close();
                throw e;
            }
        }
    }

    private static Look expect(String when, Runsc sandbox, Duration offset) throws IOException {
        Instant now = Instant.now();
        return expect(when, sandbox, new Timeline(now, now.plus(offset), Rate.REAL_TIME));
    }

    private static Look expect(String when, Runsc sandbox, Timeline line) throws IOException {
        Instant earliest = line.dateAt(Instant.now().minus(TOLERANCE));
        Look look = look(sandbox);
        Instant latest = line.dateAt(Instant.now().plus(TOLERANCE));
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
