package dev.sandglass.node.install.config;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What a file is to hold.
 *
 * @param text empty for no file
 */
public record Edit(TargetFile target, Optional<String> text) {
    static Edit none(TargetFile target) {
        return new Edit(target, target.text());
    }

    public boolean changes() {
        return !text.equals(target.text());
    }

    public void apply(Host host) throws IOException {
        if (changes()) {
            write(host.file(target.file()), text);
        }
    }

    public static void write(Path file, Optional<String> text) throws IOException {
        if (text.isPresent()) {
            Files.createDirectories(file.resolveSibling(""));
            FileTree.replace(file, text.get());
        } else {
            Files.deleteIfExists(file);
        }
    }
}
