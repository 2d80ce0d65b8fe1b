package dev.sandglass.node.storage;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.host.Causes;
import dev.sandglass.node.host.FileTree;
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

/** Takes drafts from their beginning to the shelf or the bucket, within the limits. */
final class Drafts {
    private static final Logger LOG = LoggerFactory.getLogger(Drafts.class);

    private final Limits limits;
    private final NodeDisk disk;
    private final @Nullable BucketSnapshots bucket;
    private final EngineStore engines;
    private final Map<SnapshotId, Draft> underWay = new ConcurrentHashMap<>();
    /** For each draft, what the rest of its namespace took in the bucket at the last look. */
    private final Map<SnapshotId, Long> othersInBucket = new ConcurrentHashMap<>();

    Drafts(Limits limits, NodeDisk disk, @Nullable BucketSnapshots bucket, EngineStore engines) {
        this.limits = limits;
        this.disk = disk;
        this.bucket = bucket;
        this.engines = engines;
    }

    Draft begin(SnapshotId id) throws IOException {
        Draft draft = new Draft(this, id, disk.scratch().reserve());
        if (underWay.putIfAbsent(id, draft) != null) {
            disk.scratch().discard(draft.root());
            throw new IOException("snapshot " + id + " is already being captured");
        }
        disk.holds().take(id);
        try {
            if (disk.kept().has(id) || (bucket != null && bucket.manifest(id).isPresent())) {
                throw new IOException("snapshot " + id + " has already been captured");
            }
            if (bucket != null) {
                bucket.remove(id);
                countBucket(id, bucket);
            }
            Files.createDirectories(draft.folder());
            if (disk.scratch().freeBytes() - limits.reserve().bytes()
                    < limits.perSnapshot().bytes()) {
                disk.dropCopiesIdleFor(Duration.ZERO);
            }
            return draft;
        } catch (IOException | RuntimeException e) {
            forget(draft);
            throw e;
        }
    }

    private void countBucket(SnapshotId id, BucketSnapshots bucket) throws IOException {
        Map<SnapshotId, Long> sizes = bucket.sizesIn(id.namespace());
        // This node's drafts are counted on its disk.
        sizes.keySet()
                .removeIf(other -> underWay.containsKey(other) && !disk.copies().has(other));
        othersInBucket.put(id, sizes.values().stream().mapToLong(size -> size).sum());
    }

    Limits.Allowance allowance(Draft draft, long size) throws IOException {
        String namespace = draft.id().namespace();
        long others = disk.kept().bytesOf(namespace) + othersInBucket.getOrDefault(draft.id(), 0L);
        for (Draft other : underWay.values()) {
            if (!other.equals(draft) && other.id().namespace().equals(namespace)) {
                others += other.size();
            }
        }
        return limits.allowance(namespace, others, disk.scratch().freeBytes() + size);
    }

    Stored commit(Draft draft, Map<String, String> facts, @Nullable Engine engine) throws IOException {
        if (engine == null) {
            return store(draft, facts, null);
        }
        engines.hold(engine.digest());
        try {
            if (engines.find(engine.digest()).isEmpty()) {
                throw new EngineUnavailableException(draft.id(), engine.digest(), "it has left this node");
            }
            return store(draft, facts, engine);
        } finally {
            engines.release(engine.digest());
        }
    }

    private Stored store(Draft draft, Map<String, String> facts, @Nullable Engine engine) throws IOException {
        SnapshotId id = draft.id();
        draft.checkSize();
        Manifest manifest =
                new Manifest(Manifest.FORMAT, id, entriesOf(draft), facts, engine == null ? null : engine.digest());
        byte[] bytes = manifest.bytes();
        Map<String, Long> arrived = keptOfLastTry(draft, bytes);
        Files.write(draft.root().resolve(Manifest.FILE), bytes);
        if (bucket == null) {
            FileTree.sync(draft.root());
            disk.kept().put(id, draft.root());
        } else {
            bucket.upload(manifest, draft.folder(), engine, arrived);
            // Counted after the upload: of two nodes that capture at once, at least one sees the other's data.
            countBucket(id, bucket);
            draft.checkSize();
            bucket.publish(id, bytes);
            disk.putCopy(id, draft.root());
        }
        return Manifest.describe(id, bytes, bucket != null);
    }

    /** The rest of that try goes now, because no sweep takes anything from a snapshot that is complete. */
    private Map<String, Long> keptOfLastTry(Draft draft, byte[] manifest) throws IOException {
        Path lastManifest = draft.root().resolve(Manifest.FILE);
        if (bucket == null || !Files.exists(lastManifest)) {
            return Map.of();
        }
        if (Arrays.equals(Files.readAllBytes(lastManifest), manifest)) {
            return bucket.salvage(draft.id());
        }
        bucket.remove(draft.id());
        return Map.of();
    }

    private List<Manifest.Entry> entriesOf(Draft draft) throws IOException {
        List<Manifest.Entry> entries = new ArrayList<>();
        for (Path file : FileTree.list(draft.folder())) {
            String name = file.getFileName().toString();
            if (!SnapshotId.isPlainName(name) || !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                throw new IOException("a snapshot holds only regular files with plain names, and not \"" + name + "\"");
            }
            entries.add(
                    new Manifest.Entry(name, Files.size(file), disk.digests().of(file)));
        }
        return entries;
    }

    void end(Draft draft, boolean committed) throws IOException {
        try {
            if (!committed && bucket != null && Files.exists(draft.root().resolve(Manifest.FILE))) {
                bucket.remove(draft.id());
            }
        } catch (IOException e) {
            LOG.warn("The failed upload of snapshot {} is left to a later sweep: {}", draft.id(), Causes.of(e));
        } finally {
            forget(draft);
        }
    }

    private void forget(Draft draft) throws IOException {
        othersInBucket.remove(draft.id());
        underWay.remove(draft.id());
        disk.holds().release(draft.id());
        disk.scratch().discard(draft.root());
    }
}
