package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The store's folder on the node: the snapshots that live here, copies of those in the bucket, and scratch space. */
final class NodeDisk {
    private final DigestCache digests = new DigestCache();
    private final SnapshotLocks locks = new SnapshotLocks();
    private final Map<SnapshotId, Instant> lastUse = new ConcurrentHashMap<>();
    private final InstantSource clock;
    private final ScratchDirectory scratch;
    private final SnapshotDirectory kept;
    private final SnapshotDirectory copies;

    NodeDisk(Path folder, InstantSource clock) throws IOException {
        // A snapshot holds whatever secrets its guest had.
        Files.setPosixFilePermissions(Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"));
        this.clock = clock;
        this.scratch = new ScratchDirectory(folder.resolve("scratch"), digests);
        this.kept = new SnapshotDirectory(folder.resolve("kept"), scratch, digests);
        this.copies = new SnapshotDirectory(folder.resolve("copies"), scratch, digests);
    }

    DigestCache digests() {
        return digests;
    }

    SnapshotLocks locks() {
        return locks;
    }

    ScratchDirectory scratch() {
        return scratch;
    }

    SnapshotDirectory kept() {
        return kept;
    }

    SnapshotDirectory copies() {
        return copies;
    }

    /** A copy is not synced: after a crash it is checked like any other, and fetched again if need be. */
    void putCopy(SnapshotId id, Path complete) throws IOException {
        copies.remove(id);
        copies.put(id, complete);
        used(id);
    }

    void used(SnapshotId id) {
        lastUse.put(id, clock.instant());
    }

    void dropCopiesIdleFor(Duration idle) throws IOException {
        List<SnapshotId> ids = copies.ids();
        lastUse.keySet().retainAll(new HashSet<>(ids));
        Instant now = clock.instant();
        for (SnapshotId id : ids) {
            if (!lastUse.computeIfAbsent(id, key -> now).plus(idle).isAfter(now)) {
                locks.removeIfIdle(id, copies);
            }
        }
    }

    void removeIfIdle(SnapshotId id) throws IOException {
        locks.removeIfIdle(id, kept);
        locks.removeIfIdle(id, copies);
    }

    Set<SnapshotId> ids() throws IOException {
        Set<SnapshotId> ids = new HashSet<>(kept.ids());
        ids.addAll(copies.ids());
        return ids;
    }
}
