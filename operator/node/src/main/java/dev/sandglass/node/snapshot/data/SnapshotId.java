package dev.sandglass.node.snapshot.data;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A SandboxSnapshot. The uid tells it from an earlier or later one of the same name. */
public record SnapshotId(String namespace, String name, String uid) {
    private static final Pattern PART = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,252}");

    public SnapshotId {
        for (String part : List.of(namespace, name, uid)) {
            if (!isPlainName(part)) {
                throw new IllegalArgumentException("\"" + part + "\" is not the namespace, name or uid of a snapshot");
            }
        }
    }

    /** Whether a text is safe as one step of a path or of a key. */
    public static boolean isPlainName(String text) {
        return PART.matcher(text).matches();
    }

    /** The snapshot whose {@link #path} this begins with. */
    public static Optional<SnapshotId> startOf(String path) {
        List<String> parts = Stream.of(path.split("/", -1)).limit(3).toList();
        return parts.size() == 3 && parts.stream().allMatch(SnapshotId::isPlainName)
                ? Optional.of(new SnapshotId(parts.get(0), parts.get(1), parts.get(2)))
                : Optional.empty();
    }

    public String path() {
        return namespace + "/" + name + "/" + uid;
    }

    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
