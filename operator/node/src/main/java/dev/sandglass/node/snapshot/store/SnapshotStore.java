package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.engine.Rebuilder;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.snapshot.bucket.Bucket;
import dev.sandglass.node.snapshot.bucket.BucketAddress;
import dev.sandglass.node.snapshot.bucket.BucketSnapshots;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.Manifest;
import dev.sandglass.node.snapshot.data.NonRetryableException;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import dev.sandglass.node.snapshot.data.WantedSnapshots;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The data of snapshots, for any number of threads. An {@link IOException} that is no {@link NonRetryableException} means
 * that another try may succeed.
 */
public final class SnapshotStore implements Closeable {
    private static final Duration COPY_LIFE = Duration.ofHours(1);

    private final NodeDisk disk;
    private final @Nullable BucketSnapshots bucket;
    private final InstantSource clock;
    private final SnapshotWriter writer;
    private final SnapshotReader reader;

    private SnapshotStore(
            StorageOptions options,
            NodeDisk disk,
            @Nullable BucketSnapshots bucket,
            EngineStore engines,
            EngineProvider provider,
            InstantSource clock) {
        this.disk = disk;
        this.bucket = bucket;
        this.clock = clock;
        this.writer = new SnapshotWriter(options.limits(), disk, bucket, engines);
        this.reader = new SnapshotReader(options.limits(), disk, bucket, engines, provider);
    }

    /**
     * Opens the store, without a request to the bucket.
     *
     * @param clusterId keeps clusters that share a bucket from sweeping each other's data
     * @throws IllegalArgumentException if an option is wrong
     */
    public static SnapshotStore open(
            StorageOptions options, Path folder, EngineStore engines, Rebuilder rebuilder, String clusterId)
            throws IOException {
        return open(options, folder, engines, rebuilder, clusterId, InstantSource.system());
    }

    public static SnapshotStore open(
            StorageOptions options,
            Path folder,
            EngineStore engines,
            Rebuilder rebuilder,
            String clusterId,
            InstantSource clock)
            throws IOException {
        NodeDisk disk = new NodeDisk(folder, clock);
        Optional<BucketAddress> address = options.bucket(clusterId);
        BucketSnapshots bucket = address.isEmpty() ? null : new BucketSnapshots(new Bucket(address.get()));
        EngineProvider provider =
                new EngineProvider(engines, rebuilder, bucket == null ? null : bucket.engines(), options.engineTrust());
        return new SnapshotStore(options, disk, bucket, engines, provider, clock);
    }

    /** Starts a capture, unless the snapshot is staged already or is there to {@link #find}. */
    public StagedSnapshot begin(SnapshotId id) throws IOException {
        return writer.begin(id);
    }

    /** What a commit returned, for an agent that did not live to report it. */
    public Optional<StoredSnapshot> find(SnapshotId id) throws IOException {
        Optional<byte[]> manifest = disk.kept().manifest(id);
        boolean onNode = manifest.isPresent();
        if (!onNode && bucket != null) {
            manifest = bucket.manifest(id);
        }
        return manifest.isEmpty() ? Optional.empty() : Optional.of(Manifest.describe(id, manifest.get(), !onNode));
    }

    /**
     * Opens a snapshot's data, fetched if need be, and checked against the digest that its capture gave.
     *
     * @throws DataUnavailableException if the data is missing or damaged
     * @throws EngineUnavailableException if its engine is
     */
    public OpenSnapshot open(SnapshotId id, String digest) throws IOException {
        return reader.open(id, digest);
    }

    /** Reads all of a snapshot's data, and fails as {@link #open} would. */
    public void verify(SnapshotId id, String digest) throws IOException {
        open(id, digest).close();
    }

    public boolean hasBucket() {
        return bucket != null;
    }

    /** Why the data is lost, as far as its manifest and the sizes of its files tell. */
    public Optional<String> problem(SnapshotId id, String digest, boolean inBucket) throws IOException {
        try {
            if (!inBucket) {
                disk.kept().inspect(id, digest);
            } else if (bucket != null) {
                bucket.inspect(id, digest);
            } else {
                throw new DataUnavailableException(id, "it is in a bucket, and snapshots.bucket.name is not set");
            }
            return Optional.empty();
        } catch (DataUnavailableException e) {
            return Optional.of(Causes.of(e));
        }
    }

    /** Deletes a snapshot's data. What a staged or an open snapshot holds on this node is left to a later sweep. */
    public void remove(SnapshotId id) throws IOException {
        disk.removeIfIdle(id);
        if (bucket != null && !disk.locks().isHeld(id)) {
            bucket.remove(id);
        }
    }

    /** Clears away what nothing needs, on the node and then in the bucket. */
    public void sweep(WantedSnapshots snapshots) throws IOException {
        sweepNode(snapshots);
        sweepBucket(snapshots);
    }

    /** Asks about each snapshot that has data on this node. */
    public void sweepNode(WantedSnapshots snapshots) throws IOException {
        for (SnapshotId id : snapshots.unwantedOf(disk.ids())) {
            disk.removeIfIdle(id);
        }
        disk.dropCopiesIdleFor(COPY_LIFE);
        disk.scratch().sweep();
    }

    /** Lists the bucket, if there is one, and asks about every snapshot of the cluster. Many agents may do so at once. */
    public void sweepBucket(WantedSnapshots snapshots) throws IOException {
        if (bucket != null) {
            bucket.sweep(snapshots, disk.locks()::isHeld, clock.instant());
        }
    }

    /** The digests of the engines that the data on this node needs. */
    public Set<String> enginesInUse() throws IOException {
        Set<String> engines = new HashSet<>(disk.kept().engines());
        engines.addAll(disk.copies().engines());
        return engines;
    }

    @Override
    public void close() {
        if (bucket != null) {
            bucket.close();
        }
    }
}
