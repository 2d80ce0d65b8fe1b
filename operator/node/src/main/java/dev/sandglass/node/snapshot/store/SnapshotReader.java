package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.snapshot.bucket.BucketSnapshots;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.Manifest;
import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a snapshot's data and engine to this node, checks them, and keeps them while they are open. */
final class SnapshotReader {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotReader.class);

    private final Limits limits;
    private final NodeDisk disk;
    private final @Nullable BucketSnapshots bucket;
    private final EngineStore engines;
    private final EngineProvider provider;
    private final AtomicLong bytesOnTheirWay = new AtomicLong();

    SnapshotReader(
            Limits limits,
            NodeDisk disk,
            @Nullable BucketSnapshots bucket,
            EngineStore engines,
            EngineProvider provider) {
        this.limits = limits;
        this.disk = disk;
        this.bucket = bucket;
        this.engines = engines;
        this.provider = provider;
    }

    OpenSnapshot open(SnapshotId id, String digest) throws IOException {
        disk.locks().take(id);
        try {
            return disk.locks().inTurn(id, () -> {
                if (bucket == null || disk.kept().has(id)) {
                    return openIn(disk.kept(), disk.kept().verify(id, digest));
                }
                return openIn(disk.copies(), copy(id, digest, bucket));
            });
        } catch (IOException | RuntimeException e) {
            disk.locks().release(id);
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

    private OpenSnapshot openIn(SnapshotDirectory directory, Manifest manifest) throws IOException {
        SnapshotId id = manifest.id();
        Optional<String> engine = Optional.ofNullable(manifest.engine());
        engine.ifPresent(engines::hold);
        try {
            return new OpenSnapshot(
                    directory.dataOf(id),
                    manifest.facts(),
                    engine.isEmpty() ? null : provider.get(id, engine.get()),
                    disk.digests(),
                    () -> {
                        disk.used(id);
                        engine.ifPresent(engines::release);
                        disk.locks().release(id);
                    });
        } catch (IOException | RuntimeException e) {
            engine.ifPresent(engines::release);
            throw e;
        }
    }
}
