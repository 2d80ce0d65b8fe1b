package dev.sandglass.node.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The command line of a Go program, whose options take one dash or two, and their value after a space or "=". */
record Arguments(List<String> words) {
    /** Those of the process with this folder in {@code /proc}. */
    static Arguments of(Path process) throws IOException {
        return new Arguments(
                List.of(new String(Files.readAllBytes(process.resolve("cmdline")), UTF_8).split("\0", -1)));
    }

    Optional<String> option(String... names) {
        for (int i = 1; i < words.size(); i++) {
            String[] parts = words.get(i).split("=", 2);
            if (!parts[0].startsWith("-") || !List.of(names).contains(parts[0].replaceFirst("--?", ""))) {
                continue;
            }
            return parts.length == 2
                    ? Optional.of(parts[1])
                    : words.stream().skip(i + 1L).findFirst();
        }
        return Optional.empty();
    }
}
