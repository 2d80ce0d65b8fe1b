package dev.sandglass.node.snapshot.bucket;

import dev.sandglass.node.engine.ReleasedEngines;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Which engines a node takes from the bucket. Any node can write there, and an engine runs as root. */
public record EngineTrust(Mode mode, Set<String> digests) {
    private static final String MODE = "snapshots.bucket.fetchEngines";
    private static final String LIST = "snapshots.bucket.trustedEngines";

    enum Mode {
        ANY,
        TRUSTED,
        NONE
    }

    /** Trusts the listed engines, and those of Sandglass's earlier images. */
    public static EngineTrust parse(String mode, List<String> listed) throws IOException {
        for (String digest : listed) {
            if (!digest.matches("sha256:[0-9a-f]{64}")) {
                throw new IllegalArgumentException(
                        LIST + " has \"" + digest + "\", which is no digest; copy a snapshot's status.engine.digest");
            }
        }
        Set<String> digests = new HashSet<>(listed);
        digests.addAll(ReleasedEngines.load().engines().keySet());
        return new EngineTrust(
                switch (mode.toLowerCase(Locale.ROOT)) {
                    case "true" -> Mode.ANY;
                    case "trusted" -> Mode.TRUSTED;
                    case "false" -> Mode.NONE;
                    default ->
                        throw new IllegalArgumentException(
                                MODE + " \"" + mode + "\" is unknown; write trusted, true or false");
                },
                digests);
    }

    public boolean allows(String digest) {
        return mode == Mode.ANY || (mode == Mode.TRUSTED && digests.contains(digest));
    }

    /** What an administrator must set for an engine that is not allowed. */
    public String wayToAllow(String digest) {
        String list = "add " + digest + " to the Helm value " + LIST;
        if (mode != Mode.NONE) {
            return list;
        }
        return "set " + MODE + "=trusted" + (digests.contains(digest) ? "" : " and " + list);
    }
}
