package dev.sandglass.node.snapshot.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.sandglass.node.engine.Digests;
import dev.sandglass.node.io.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot's data consists of. It is written last, and its digest is the snapshot's.
 *
 * @param engine the digest of the engine that a restore needs, if it needs a certain one
 */
public record Manifest(
        int format,
        SnapshotId id,
        List<Entry> files,
        Map<String, String> facts,
        @Nullable String engine) {
    public static final int FORMAT = 1;
    public static final String FILE = "manifest.json";
    public static final String DATA = "data";
    static final int MAX_BYTES = 4 << 20;

    public record Entry(String name, long size, String digest) {
        public Entry {
            if (!SnapshotId.isPlainName(name) || size < 0) {
                throw new IllegalArgumentException("a snapshot cannot hold a file named \"" + name + "\"");
            }
            Objects.requireNonNull(digest);
        }

        public void checkSize(SnapshotId id, @Nullable Long found) throws DataUnavailableException {
            if (found == null) {
                throw new DataUnavailableException(id, name + " is missing");
            }
            if (found != size) {
                throw new DataUnavailableException(id, "%s has %d bytes, but had %d".formatted(name, found, size));
            }
        }

        public void checkDigest(SnapshotId id, String found) throws DataUnavailableException {
            if (!found.equals(digest)) {
                throw new DataUnavailableException(id, name + " has changed since the capture");
            }
        }
    }

    public Manifest {
        Objects.requireNonNull(id);
        files = List.copyOf(files);
        facts = Collections.unmodifiableMap(new TreeMap<>(facts));
    }

    /** Reads the manifest of this snapshot and no other, in a format that this agent knows. */
    static Manifest parse(SnapshotId id, byte[] bytes) throws IOException {
        String text = new String(bytes, UTF_8);
        try {
            int format = Json.tree(text).path("format").asInt();
            if (format > FORMAT) {
                throw new DataUnavailableException(
                        id, "it has format %d, and this agent reads %d; upgrade Sandglass".formatted(format, FORMAT));
            }
            if (format != FORMAT) {
                throw new DataUnavailableException(id, "its manifest names no format");
            }
            Manifest manifest = Json.read(text, Manifest.class);
            if (!manifest.id().equals(id)) {
                throw new DataUnavailableException(id, "it belongs to another snapshot");
            }
            return manifest;
        } catch (JsonProcessingException e) {
            throw new DataUnavailableException(id, "its manifest is damaged: " + e.getOriginalMessage());
        }
    }

    public static Manifest parse(SnapshotId id, byte[] bytes, String digest) throws IOException {
        if (!Digests.of(bytes).equals(digest)) {
            throw new DataUnavailableException(id, "its manifest does not have the digest " + digest);
        }
        return parse(id, bytes);
    }

    /** Reads that one field, in any format. */
    public static Optional<String> engineNamedIn(byte[] bytes) {
        try {
            String engine = Json.tree(new String(bytes, UTF_8)).path("engine").asText();
            Digests.hexOf(engine);
            return Optional.of(engine);
        } catch (IOException noneOrDamaged) {
            return Optional.empty();
        }
    }

    /** Reads no more than a manifest may have. A longer one then fails its digest. */
    public static byte[] read(InputStream in) throws IOException {
        return in.readNBytes(MAX_BYTES + 1);
    }

    public byte[] bytes() throws IOException {
        byte[] bytes = Json.write(this).getBytes(UTF_8);
        if (bytes.length > MAX_BYTES) {
            throw new IOException("the manifest of snapshot " + id + " would exceed " + MAX_BYTES + " bytes");
        }
        return bytes;
    }

    public long sizeBytes() {
        return files.stream().mapToLong(Entry::size).sum();
    }

    public static StoredSnapshot describe(SnapshotId id, byte[] bytes, boolean inBucket) throws IOException {
        Manifest manifest = parse(id, bytes);
        return new StoredSnapshot(Digests.of(bytes), manifest.sizeBytes(), inBucket, manifest.facts());
    }
}
