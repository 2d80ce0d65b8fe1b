package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.snapshot.bucket.BucketSnapshots;
import dev.sandglass.node.snapshot.data.EngineUnavailableException;
import dev.sandglass.node.snapshot.data.Manifest;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stages the data of captures, and commits it to the node's disk or the bucket, within the limits. */
final class SnapshotWriter {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotWriter.class);

    private final Limits limits;
    private final NodeDisk disk;
    private final @Nullable BucketSnapshots bucket;
    private final EngineStore engines;
    private final Map<SnapshotId, StagedSnapshot> underWay = new ConcurrentHashMap<>();
    /** For each staged snapshot, what the rest of its namespace took in the bucket at the last look. */
    private final Map<SnapshotId, Long> othersInBucket = new ConcurrentHashMap<>();

    SnapshotWriter(Limits limits, NodeDisk disk, @Nullable BucketSnapshots bucket, EngineStore engines) {
        this.limits = limits;
        this.disk = disk;
        this.bucket = bucket;
        this.engines = engines;
    }

    StagedSnapshot begin(SnapshotId id) throws IOException {
        StagedSnapshot staged = new StagedSnapshot(this, id, disk.scratch().reserve());
        if (underWay.putIfAbsent(id, staged) != null) {
            disk.scratch().discard(staged.root());
            throw new IOException("snapshot " + id + " is already being captured");
        }
        disk.locks().take(id);
        try {
            if (disk.kept().has(id) || (bucket != null && bucket.manifest(id).isPresent())) {
                throw new IOException("snapshot " + id + " has already been captured");
            }
            if (bucket != null) {
                bucket.remove(id);
                countBucket(id, bucket);
            }
            Files.createDirectories(staged.folder());
            if (disk.scratch().freeBytes() - limits.reserve().bytes()
                    < limits.perSnapshot().bytes()) {
                disk.dropCopiesIdleFor(Duration.ZERO);
            }
            return staged;
        } catch (IOException | RuntimeException e) {
            forget(staged);
            throw e;
        }
    }

    private void countBucket(SnapshotId id, BucketSnapshots bucket) throws IOException {
        Map<SnapshotId, Long> sizes = bucket.sizesIn(id.namespace());
        // This node's staged snapshots are counted on its disk.
        sizes.keySet()
                .removeIf(other -> underWay.containsKey(other) && !disk.copies().has(other));
        othersInBucket.put(id, sizes.values().stream().mapToLong(size -> size).sum());
    }

    Limits.Allowance allowance(StagedSnapshot staged, long size) throws IOException {
        String namespace = staged.id().namespace();
        long others = disk.kept().bytesOf(namespace) + othersInBucket.getOrDefault(staged.id(), 0L);
        for (StagedSnapshot other : underWay.values()) {
            if (!other.equals(staged) && other.id().namespace().equals(namespace)) {
                others += other.size();
            }
        }
        return limits.allowance(namespace, others, disk.scratch().freeBytes() + size);
    }

    StoredSnapshot commit(StagedSnapshot staged, Map<String, String> facts, @Nullable Engine engine)
            throws IOException {
        if (engine == null) {
            return store(staged, facts, null);
        }
        engines.hold(engine.digest());
        try {
            if (engines.find(engine.digest()).isEmpty()) {
                throw new EngineUnavailableException(staged.id(), engine.digest(), "it has left this node");
            }
            return store(staged, facts, engine);
        } finally {
            engines.release(engine.digest());
        }
    }

    private StoredSnapshot store(StagedSnapshot staged, Map<String, String> facts, @Nullable Engine engine)
            throws IOException {
        SnapshotId id = staged.id();
        staged.checkSize();
        Manifest manifest =
                new Manifest(Manifest.FORMAT, id, entriesOf(staged), facts, engine == null ? null : engine.digest());
        byte[] bytes = manifest.bytes();
        Map<String, Long> arrived = keptOfLastTry(staged, bytes);
        Files.write(staged.root().resolve(Manifest.FILE), bytes);
        if (bucket == null) {
            FileTree.sync(staged.root());
            disk.kept().put(id, staged.root());
        } else {
            bucket.upload(manifest, staged.folder(), engine, arrived);
            // Counted after the upload: of two nodes that capture at once, at least one sees the other's data.
            countBucket(id, bucket);
            staged.checkSize();
            bucket.publish(id, bytes);
            disk.putCopy(id, staged.root());
        }
        return Manifest.describe(id, bytes, bucket != null);
    }

    /** The rest of that try goes now, because no sweep takes anything from a snapshot that is complete. */
    private Map<String, Long> keptOfLastTry(StagedSnapshot staged, byte[] manifest) throws IOException {
        Path lastManifest = staged.root().resolve(Manifest.FILE);
        if (bucket == null || !Files.exists(lastManifest)) {
            return Map.of();
        }
        if (Arrays.equals(Files.readAllBytes(lastManifest), manifest)) {
            return bucket.salvage(staged.id());
        }
        bucket.remove(staged.id());
        return Map.of();
    }

    private List<Manifest.Entry> entriesOf(StagedSnapshot staged) throws IOException {
        List<Manifest.Entry> entries = new ArrayList<>();
        for (Path file : FileTree.list(staged.folder())) {
            String name = file.getFileName().toString();
            if (!SnapshotId.isPlainName(name) || !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                throw new IOException("a snapshot holds only regular files with plain names, and not \"" + name + "\"");
            }
            entries.add(
                    new Manifest.Entry(name, Files.size(file), disk.digests().of(file)));
        }
        return entries;
    }

    void end(StagedSnapshot staged, boolean committed) throws IOException {
        try {
            if (!committed && bucket != null && Files.exists(staged.root().resolve(Manifest.FILE))) {
                bucket.remove(staged.id());
            }
        } catch (IOException e) {
            LOG.warn("The failed upload of snapshot {} is left to a later sweep: {}", staged.id(), Causes.of(e));
        } finally {
            forget(staged);
        }
    }

    private void forget(StagedSnapshot staged) throws IOException {
        othersInBucket.remove(staged.id());
        underWay.remove(staged.id());
        disk.locks().release(staged.id());
        disk.scratch().discard(staged.root());
    }
}
