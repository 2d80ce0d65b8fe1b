package dev.sandglass.node.snapshot.bucket;

import dev.sandglass.node.engine.Digests;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.Manifest;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.WantedSnapshots;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The snapshots in the bucket. One is complete once it has its manifest. */
public final class BucketSnapshots implements Closeable {
    static final String ROOT = "snapshots/";

    /** No agent can tell whether another one's upload is slow or dead, except by its age. */
    private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

    private final Bucket bucket;
    private final BucketEngines engines;

    public BucketSnapshots(Bucket bucket) {
        this.bucket = bucket;
        this.engines = new BucketEngines(bucket);
    }

    public BucketEngines engines() {
        return engines;
    }

    static String folderOf(SnapshotId id) {
        return ROOT + id.path() + "/";
    }

    private static String manifestOf(SnapshotId id) {
        return folderOf(id) + Manifest.FILE;
    }

    private static String dataOf(SnapshotId id) {
        return folderOf(id) + Manifest.DATA + "/";
    }

    private static Optional<SnapshotId> ownerOf(String key) {
        return SnapshotId.startOf(key.substring(ROOT.length()));
    }

    /** Leaves out the files that have {@code arrived}, by their names and sizes. */
    public void upload(Manifest manifest, Path data, @Nullable Engine engine, Map<String, Long> arrived)
            throws IOException {
        if (engine != null) {
            engines.keepFor(manifest.id(), engine);
        }
        for (Manifest.Entry entry : manifest.files()) {
            if (arrived.getOrDefault(entry.name(), -1L) != entry.size()) {
                bucket.put(dataOf(manifest.id()) + entry.name(), data.resolve(entry.name()));
            }
        }
    }

    /** Clears away what a failed upload has left, but for the files that arrived. Returns the size of each. */
    public Map<String, Long> salvage(SnapshotId id) throws IOException {
        bucket.delete(manifestOf(id));
        bucket.abortUnfinished(folderOf(id));
        engines.dropClaimsOf(id);
        return bucket.sizes(dataOf(id));
    }

    public void publish(SnapshotId id, byte[] manifest) throws IOException {
        bucket.put(manifestOf(id), manifest);
    }

    public Optional<byte[]> manifest(SnapshotId id) throws IOException {
        return bucket.get(manifestOf(id), (size, in) -> Manifest.read(in));
    }

    public byte[] requireManifest(SnapshotId id) throws IOException {
        return manifest(id).orElseThrow(() -> new DataUnavailableException(id, "it is not in " + bucket));
    }

    public void download(SnapshotId id, Manifest.Entry entry, Path file) throws IOException {
        Optional<String> digest = bucket.get(dataOf(id) + entry.name(), (size, in) -> {
            entry.checkSize(id, size);
            try (OutputStream out = Files.newOutputStream(file)) {
                return Digests.copy(in, out);
            }
        });
        entry.checkDigest(id, digest.orElseThrow(() -> new DataUnavailableException(id, entry.name() + " is missing")));
    }

    public void inspect(SnapshotId id, String digest) throws IOException {
        Manifest manifest = Manifest.parse(id, requireManifest(id), digest);
        Map<String, Long> sizes = bucket.sizes(dataOf(id));
        for (Manifest.Entry entry : manifest.files()) {
            entry.checkSize(id, sizes.get(entry.name()));
        }
    }

    /** The size of the data of each of a namespace's snapshots, complete or not. */
    public Map<SnapshotId, Long> sizesIn(String namespace) throws IOException {
        Map<SnapshotId, Long> sizes = new HashMap<>();
        bucket.list(
                ROOT + namespace + "/",
                item -> ownerOf(item.key())
                        .filter(id -> item.key().startsWith(dataOf(id)))
                        .ifPresent(id -> sizes.merge(id, item.size(), Long::sum)));
        return sizes;
    }

    /** The manifest goes first, so that a deletion that stops halfway leaves nothing that looks complete. */
    public void remove(SnapshotId id) throws IOException {
        bucket.delete(manifestOf(id));
        bucket.deleteAll(folderOf(id));
    }

    public void sweep(WantedSnapshots snapshots, Predicate<SnapshotId> held, Instant now) throws IOException {
        Map<SnapshotId, Instant> lastWrite = new HashMap<>();
        Set<SnapshotId> complete = new HashSet<>();
        Consumer<Bucket.Item> note = item -> ownerOf(item.key()).ifPresent(id -> {
            lastWrite.merge(id, item.written(), (one, other) -> one.isAfter(other) ? one : other);
            if (item.key().equals(manifestOf(id))) {
                complete.add(id);
            }
        });
        bucket.listUnfinished(ROOT, note);
        bucket.list(ROOT, note);
        Set<SnapshotId> unwanted = snapshots.unwantedOf(lastWrite.keySet());
        for (Map.Entry<SnapshotId, Instant> entry : lastWrite.entrySet()) {
            SnapshotId id = entry.getKey();
            boolean abandoned = !complete.contains(id) && entry.getValue().isBefore(now.minus(ABANDONED_AFTER));
            if ((abandoned || unwanted.contains(id)) && !held.test(id)) {
                remove(id);
            }
        }
        engines.sweep();
    }

    @Override
    public void close() {
        bucket.close();
    }
}
