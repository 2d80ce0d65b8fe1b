package dev.sandglass.node.snapshot;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.api.snapshot.EngineInfo;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.node.clock.ClockState;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.Platform;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.sandbox.RunningSandbox;
import dev.sandglass.node.sandbox.SandboxFeature;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import dev.sandglass.node.snapshot.memory.Checkpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What is stored with a snapshot's data: enough to restore it, and to report it after a crash.
 *
 * @param capturedAt the node's time
 * @param containers the names of those that were saved
 * @param platform the one that memory must be restored on; null for files, and in a snapshot of the first release
 * @param shift the clock's {@link ClockState#shift}
 */
record CaptureFacts(
        SnapshotType type,
        Instant capturedAt,
        Instant guestTime,
        EngineInfo engine,
        @Nullable AppliedClock clock,
        Set<String> containers,
        @Nullable Platform platform,
        Set<SandboxFeature> features,
        Duration shift,
        @Nullable ZoneId timeZone) {

    /** Reads the guest's clock now. */
    static CaptureFacts of(SnapshotType type, CaptureSource source, @Nullable PauseMode mode, Set<String> containers)
            throws IOException {
        RunningSandbox sandbox = source.sandbox();
        Engine engine = source.engine();
        GuestClock clock = sandbox.clock();
        ClockState state = clock.state();
        Instant now = Instant.now();
        Optional<ClockOptions> options = clock.options();
        if (mode != null && (options.isPresent() || mode == PauseMode.FREEZE)) {
            options =
                    Optional.of(new ClockOptions(options.map(ClockOptions::wall).orElseGet(WallClock.Node::new), mode));
        }
        return new CaptureFacts(
                type,
                now,
                state.line().dateAt(now),
                new EngineInfo(engine.version(), engine.digest()),
                options.isPresent() ? clock.applied(options.get()).withoutDates() : null,
                containers,
                type == SnapshotType.MEMORY
                        ? Platform.in(sandbox.record().flags()).orElse(null)
                        : null,
                source.extras().features(),
                state.shift(),
                source.extras().timeZone().orElse(null));
    }

    static CaptureFacts read(Map<String, String> facts) throws IOException {
        String clock = facts.get("clock");
        String platform = facts.get("platform");
        return new CaptureFacts(
                fact(facts, "type").equals("memory") ? SnapshotType.MEMORY : SnapshotType.FILESYSTEM,
                Instant.parse(fact(facts, "capturedAt")),
                Instant.parse(fact(facts, "guestTime")),
                new EngineInfo(fact(facts, "engineVersion"), fact(facts, "engineDigest")),
                clock == null ? null : Json.read(clock, AppliedClock.class),
                Set.of(fact(facts, "containers").split(",", -1)),
                platform == null ? null : Platform.parse(platform),
                Arrays.stream(SandboxFeature.values())
                        .filter(feature -> facts.containsKey(feature.text()))
                        .collect(Collectors.toUnmodifiableSet()),
                Duration.parse(facts.getOrDefault("shift", "PT0S")),
                Optional.ofNullable(facts.get("timeZone")).map(ZoneId::of).orElse(null));
    }

    private static String fact(Map<String, String> facts, String name) throws IOException {
        String value = facts.get(name);
        if (value == null) {
            throw new IOException("the snapshot's manifest has no " + name);
        }
        return value;
    }

    Map<String, String> toMap() {
        Map<String, String> facts = new TreeMap<>();
        facts.put("type", type == SnapshotType.MEMORY ? "memory" : "filesystem");
        facts.put("capturedAt", capturedAt.toString());
        facts.put("guestTime", guestTime.toString());
        facts.put("engineVersion", engine.version());
        facts.put("engineDigest", engine.digest());
        facts.put("containers", String.join(",", new TreeSet<>(containers)));
        if (clock != null) {
            facts.put("clock", Json.write(clock));
        }
        if (platform != null) {
            facts.put("platform", platform.name().toLowerCase(Locale.ROOT));
        }
        if (!shift.isZero()) {
            facts.put("shift", shift.toString());
        }
        if (timeZone != null) {
            facts.put("timeZone", timeZone.getId());
        }
        features.forEach(feature -> facts.put(feature.text(), "true"));
        return facts;
    }

    /** The guest's date minus the node's at the capture. At another rate than 1, or on a shared clock, it may have moved until gVisor saved it. */
    Duration offsetOfMemory(Path saved) throws IOException {
        boolean keptItsOffset = clock == null || (clock.effectiveOffsetSeconds() != null && clock.follow() == null);
        return Duration.between(capturedAt, keptItsOffset ? guestTime : Checkpoint.savedAt(saved));
    }

    /** The file with a container's changes, in a filesystem snapshot. */
    static Path archiveIn(Path folder, String container) {
        return folder.resolve(container + ".files");
    }

    static Captured describe(StoredSnapshot stored) throws IOException {
        CaptureFacts facts = read(stored.facts());
        return new Captured(
                facts.capturedAt().truncatedTo(ChronoUnit.MILLIS).toString(),
                facts.guestTime().truncatedTo(ChronoUnit.MILLIS).toString(),
                stored.inBucket() ? Captured.IN_BUCKET : Captured.ON_NODE,
                stored.sizeBytes(),
                stored.digest(),
                facts.engine(),
                facts.clock());
    }
}
