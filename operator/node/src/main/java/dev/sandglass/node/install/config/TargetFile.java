package dev.sandglass.node.install.config;

import java.nio.file.Path;
import java.util.Optional;

/**
 * A file that could hold the handler, as it is now.
 *
 * @param text empty if there is no such file
 * @param base what a new file begins with
 * @param watched whether the distribution restarts containerd by itself when this file changes
 */
public record TargetFile(Path file, Kind kind, Optional<String> text, String base, boolean writable, boolean watched) {
    enum Kind {
        /** containerd's own file. */
        CONFIG,
        /** What that is rendered from. */
        TEMPLATE,
        /** A file that it imports. */
        DROP_IN,
        /** A file that the distribution merges into one that it imports. */
        MERGED
    }

    boolean hasBlock() {
        return ConfigText.hasBlock(text);
    }

    String withBlock(String settings) {
        return ConfigText.withBlock(text, base, settings);
    }

    public Optional<String> withoutBlock() {
        return ConfigText.withoutBlock(text, base);
    }
}
