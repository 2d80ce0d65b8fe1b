package dev.sandglass.node.storage;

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
    private final NodeDisk disk;
    private final @Nullable BucketSnapshots bucket;
    private final EngineStore engines;
    private final EngineSupply supply;
    private final AtomicLong bytesOnTheirWay = new AtomicLong();

    Retrievals(
            Limits limits, NodeDisk disk, @Nullable BucketSnapshots bucket, EngineStore engines, EngineSupply supply) {
        this.limits = limits;
        this.disk = disk;
        this.bucket = bucket;
        this.engines = engines;
        this.supply = supply;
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
                    engine.isEmpty() ? null : supply.get(id, engine.get()),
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
}
