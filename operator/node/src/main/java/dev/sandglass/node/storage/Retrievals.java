package dev.sandglass.node.storage;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a snapshot's data and engine to this node, checks them, and lends them out. */
final class Retrievals {
    private static final Logger LOG = LoggerFactory.getLogger(Retrievals.class);

    private final Limits limits;
    private final boolean fetchesEngines;
    private final NodeDisk disk;
    private final @Nullable BucketSnapshots bucket;
    private final EngineStore engines;
    private final AtomicLong bytesOnTheirWay = new AtomicLong();
    private final Object engineDownload = new Object();

    Retrievals(StorageOptions options, NodeDisk disk, @Nullable BucketSnapshots bucket, EngineStore engines) {
        this.limits = options.limits();
        this.fetchesEngines = options.fetchesEngines();
        this.disk = disk;
        this.bucket = bucket;
        this.engines = engines;
    }

    OpenSnapshot open(SnapshotId id, String digest) throws IOException {
        disk.holds().take(id);
        try {
            return disk.holds().inTurn(id, () -> {
                if (bucket == null || disk.kept().has(id)) {
                    return lend(disk.kept(), disk.kept().verify(id, digest));
                }
                return lend(disk.copies(), copy(id, digest, bucket));
            });
        } catch (IOException | RuntimeException e) {
            disk.holds().release(id);
            throw e;
        }
    }

    private Manifest copy(SnapshotId id, String digest, BucketSnapshots bucket) throws IOException {
        if (disk.copies().has(id)) {
            try {
                return disk.copies().verify(id, digest);
            } catch (DataUnavailableException e) {
                LOG.warn("Turning to the bucket, because in this node's copy {}", e.getMessage());
            }
        }
        byte[] bytes = bucket.requireManifest(id);
        Manifest manifest = Manifest.parse(id, bytes, digest);
        Path folder = disk.scratch().reserve();
        try {
            makeRoom(id, bytesOnTheirWay.addAndGet(manifest.sizeBytes()));
            Path data = Files.createDirectories(folder.resolve(Manifest.DATA));
            for (Manifest.Entry entry : manifest.files()) {
                Path file = data.resolve(entry.name());
                bucket.download(id, entry, file);
                disk.digests().remember(file, entry.digest());
            }
            Files.write(folder.resolve(Manifest.FILE), bytes);
            disk.putCopy(id, folder);
            return manifest;
        } finally {
            bytesOnTheirWay.addAndGet(-manifest.sizeBytes());
            disk.scratch().discard(folder);
        }
    }

    private void makeRoom(SnapshotId id, long bytes) throws IOException {
        if (!fits(bytes)) {
            disk.dropCopiesIdleFor(Duration.ZERO);
        }
        if (!fits(bytes)) {
            throw new IOException("cannot download " + id + " yet: " + limits.diskRefusal());
        }
    }

    private boolean fits(long bytes) {
        return bytes <= disk.scratch().freeBytes() - limits.reserve().bytes();
    }

    private OpenSnapshot lend(Shelf shelf, Manifest manifest) throws IOException {
        SnapshotId id = manifest.id();
        Optional<String> engine = Optional.ofNullable(manifest.engine());
        engine.ifPresent(engines::hold);
        try {
            return new OpenSnapshot(
                    shelf.dataOf(id),
                    manifest.facts(),
                    engine.isEmpty() ? null : engine(id, engine.get()),
                    disk.digests(),
                    () -> {
                        disk.used(id);
                        engine.ifPresent(engines::release);
                        disk.holds().release(id);
                    });
        } catch (IOException | RuntimeException e) {
            engine.ifPresent(engines::release);
            throw e;
        }
    }

    private Engine engine(SnapshotId id, String digest) throws IOException {
        Optional<Engine> engine = engines.find(digest);
        if (engine.isEmpty() && bucket != null) {
            if (!fetchesEngines) {
                throw new EngineUnavailableException(
                        id, digest, "it is not on this node, and snapshots.bucket.fetchEngines is false");
            }
            synchronized (engineDownload) {
                engine = engines.find(digest);
                if (engine.isEmpty()) {
                    engine = bucket.engines().download(digest, engines);
                }
            }
        }
        String cause = bucket == null ? "it is not on this node" : "neither this node nor the bucket has it intact";
        return engine.orElseThrow(() -> new EngineUnavailableException(id, digest, cause));
    }
}
