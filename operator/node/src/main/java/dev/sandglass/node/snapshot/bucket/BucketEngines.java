package dev.sandglass.node.snapshot.bucket;

import dev.sandglass.node.engine.Digests;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The engines in the bucket, which snapshots share, and which agents sweep without a lock.
 *
 * <p>Each upload is a copy under a name that is never used again, with an offer to share it. A capture writes its claim
 * and then looks for the offer; a sweep withdraws the offer and then looks for claims. So one of them sees the other.
 */
public final class BucketEngines {
    private static final String ROOT = "engines/";
    private static final String OFFER = "offer";
    private static final String FILES = "files/";
    private static final Pattern COPY = Pattern.compile(ROOT + "[0-9a-f]{64}/[0-9a-f-]{36}/");
    private static final Pattern CLAIM = Pattern.compile(BucketSnapshots.ROOT + "(?:[^/]+/){3}(" + COPY + ")claim");
    private static final long MAX_ENGINE_BYTES = 1L << 30;
    private static final byte[] EMPTY = {};

    private final Bucket bucket;

    BucketEngines(Bucket bucket) {
        this.bucket = bucket;
    }

    /** One at a time, so that captures which start together share one upload. */
    synchronized void keepFor(SnapshotId id, Engine engine) throws IOException {
        Map<String, Long> files = new TreeMap<>();
        for (Path file : FileTree.filesUnder(engine.folder())) {
            files.put(engine.folder().relativize(file).toString(), Files.size(file));
        }
        for (String copy : copiesUnder(folderOf(engine.digest()))) {
            bucket.put(claim(id, copy), EMPTY);
            if (bucket.get(copy + OFFER, (size, in) -> size).isPresent()
                    && bucket.sizes(copy + FILES).equals(files)) {
                return;
            }
            bucket.delete(claim(id, copy));
        }
        String copy = folderOf(engine.digest()) + UUID.randomUUID() + "/";
        bucket.put(claim(id, copy), EMPTY);
        for (String name : files.keySet()) {
            bucket.put(copy + FILES + name, engine.folder().resolve(name));
        }
        bucket.put(copy + OFFER, EMPTY);
    }

    void dropClaimsOf(SnapshotId id) throws IOException {
        bucket.deleteAll(BucketSnapshots.folderOf(id) + ROOT);
    }

    /** Any intact copy will do. A damaged one is withdrawn, so that the next capture uploads a new one. */
    public Optional<Engine> download(String digest, EngineStore store) throws IOException {
        for (String copy : copiesUnder(folderOf(digest))) {
            Optional<Engine> engine = store.receive(digest, folder -> fetch(copy + FILES, folder));
            if (engine.isPresent()) {
                return engine;
            }
            bucket.delete(copy + OFFER);
        }
        return Optional.empty();
    }

    /** Leaves out what cannot be part of an engine. The digest then decides. */
    private void fetch(String prefix, Path folder) throws IOException {
        long room = MAX_ENGINE_BYTES;
        for (Map.Entry<String, Long> object : bucket.sizes(prefix).entrySet()) {
            String name = object.getKey();
            if (object.getValue() <= room && Stream.of(name.split("/", -1)).allMatch(SnapshotId::isPlainName)) {
                room -= object.getValue();
                Path file = folder.resolve(name);
                Files.createDirectories(file.getParent());
                bucket.get(prefix + name, (size, in) -> size == object.getValue() ? Files.copy(in, file) : 0L);
            }
        }
    }

    void sweep() throws IOException {
        Set<String> unclaimed = copiesUnder(ROOT);
        bucket.listUnfinished(ROOT, item -> copyOf(item).ifPresent(unclaimed::add));
        removeClaimed(unclaimed);
        for (String copy : unclaimed) {
            bucket.delete(copy + OFFER);
        }
        removeClaimed(unclaimed);
        for (String copy : unclaimed) {
            bucket.deleteAll(copy);
        }
    }

    private void removeClaimed(Set<String> copies) throws IOException {
        if (!copies.isEmpty()) {
            bucket.list(BucketSnapshots.ROOT, item -> {
                Matcher claim = CLAIM.matcher(item.key());
                if (claim.matches()) {
                    copies.remove(claim.group(1));
                }
            });
        }
    }

    private Set<String> copiesUnder(String prefix) throws IOException {
        Set<String> copies = new TreeSet<>();
        bucket.list(prefix, item -> copyOf(item).ifPresent(copies::add));
        return copies;
    }

    private static Optional<String> copyOf(Bucket.Item item) {
        Matcher copy = COPY.matcher(item.key());
        return copy.lookingAt() ? Optional.of(copy.group()) : Optional.empty();
    }

    private static String folderOf(String digest) throws IOException {
        return ROOT + Digests.hexOf(digest) + "/";
    }

    private static String claim(SnapshotId id, String copy) {
        return BucketSnapshots.folderOf(id) + copy + "claim";
    }
}
