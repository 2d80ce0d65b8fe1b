package dev.sandglass.node.snapshot.bucket;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Who the agent is to the bucket. */
public sealed interface Identity {
    /** The session token is empty for a key that does not expire. */
    record Key(String id, String secret, String sessionToken) implements Identity {
        private static final String ID = "AWS_ACCESS_KEY_ID";
        private static final String SECRET = "AWS_SECRET_ACCESS_KEY";
        private static final String SESSION_TOKEN = "AWS_SESSION_TOKEN";

        public static Key of(Map<String, String> values) throws IOException {
            for (String name : List.of(ID, SECRET)) {
                if (valueOf(name, values).isEmpty()) {
                    throw new IOException(
                            name + " is not set; give it to the Secret that snapshots.bucket.credentialsSecret names");
                }
            }
            return new Key(valueOf(ID, values), valueOf(SECRET, values), valueOf(SESSION_TOKEN, values));
        }

        /** A Secret made from a file often ends in a line break. */
        private static String valueOf(String name, Map<String, String> values) {
            return values.getOrDefault(name, "").strip();
        }

        @Override
        public String toString() {
            return "the key " + id;
        }
    }

    /** A mounted Secret, whose key may be replaced at any time. */
    record KeyFolder(Path folder) implements Identity {
        public Key read() throws IOException {
            // The kubelet switches a link to a folder with the new files. Following it once keeps two keys from mixing.
            Path id = folder.resolve(Key.ID);
            Path version = Files.exists(id) ? id.toRealPath() : id;
            Map<String, String> values = new HashMap<>();
            for (String name : List.of(Key.SESSION_TOKEN, Key.SECRET, Key.ID)) {
                Path file = version.resolveSibling(name);
                if (Files.exists(file)) {
                    values.put(name, Files.readString(file));
                }
            }
            return Key.of(values);
        }
    }

    /** A role, for which a token service gives short-lived keys in return for the token in a file. */
    record Role(String arn, Path tokenFile, URI stsEndpoint) implements Identity {}
}
