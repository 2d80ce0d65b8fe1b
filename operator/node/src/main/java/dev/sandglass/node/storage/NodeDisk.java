package dev.sandglass.node.storage;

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
    private final KnownDigests digests = new KnownDigests();
    private final Holds holds = new Holds();
    private final Map<SnapshotId, Instant> lastUse = new ConcurrentHashMap<>();
    private final InstantSource clock;
    private final Scratch scratch;
    private final Shelf kept;
    private final Shelf copies;

    NodeDisk(Path folder, InstantSource clock) throws IOException {
        // A snapshot holds whatever secrets its guest had.
        Files.setPosixFilePermissions(Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"));
        this.clock = clock;
        this.scratch = new Scratch(folder.resolve("scratch"), digests);
        this.kept = new Shelf(folder.resolve("kept"), scratch, digests);
        this.copies = new Shelf(folder.resolve("copies"), scratch, digests);
    }

    KnownDigests digests() {
        return digests;
    }

    Holds holds() {
        return holds;
    }

    Scratch scratch() {
        return scratch;
    }

    Shelf kept() {
        return kept;
    }

    Shelf copies() {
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
                holds.removeIfIdle(id, copies);
            }
        }
    }

    void removeIfIdle(SnapshotId id) throws IOException {
        holds.removeIfIdle(id, kept);
        holds.removeIfIdle(id, copies);
    }

    Set<SnapshotId> ids() throws IOException {
        Set<SnapshotId> ids = new HashSet<>(kept.ids());
        ids.addAll(copies.ids());
        return ids;
    }
}
