package dev.sandglass.node.install;

import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What a file is to hold.
 *
 * @param text empty for no file
 */
record Edit(Place place, Optional<String> text) {
    static Edit none(Place place) {
        return new Edit(place, place.text());
    }

    boolean changes() {
        return !text.equals(place.text());
    }

    void apply(Host host) throws IOException {
        if (changes()) {
            write(host.file(place.file()), text);
        }
    }

    static void write(Path file, Optional<String> text) throws IOException {
        if (text.isPresent()) {
            Files.createDirectories(file.resolveSibling(""));
            FileTree.replace(file, text.get());
        } else {
            Files.deleteIfExists(file);
        }
    }
}
