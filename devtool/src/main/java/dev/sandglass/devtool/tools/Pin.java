package dev.sandglass.devtool.tools;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A line of {@code pins.txt}: a program that is built from its Go module. */
public record Pin(String name, String module, String version, String digest) {
    private static final String FILE = "pins.txt";

    public static Pin of(Project project, String name) throws IOException {
        return Files.readAllLines(project.resolve(FILE)).stream()
                .filter(Pin::isPin)
                .map(Pin::parse)
                .filter(pin -> pin.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new Failure(FILE + " has no line for " + name));
    }

    /** Writes each line's exact version and its digest, which Go checks against its checksum database. */
    public static void resolveAll(Project project, Path go) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String line : Files.readAllLines(project.resolve(FILE))) {
            lines.add(isPin(line) ? parse(line).resolved(go).line() : line);
        }
        Files.write(project.resolve(FILE), lines);
    }

    private static boolean isPin(String line) {
        return !line.isBlank() && !line.startsWith("#");
    }

    private static Pin parse(String line) {
        String[] words = line.strip().split("\\s+", -1);
        if (words.length < 3 || words.length > 4) {
            throw new Failure("%s has the line \"%s\"; write NAME MODULE VERSION DIGEST".formatted(FILE, line));
        }
        return new Pin(words[0], words[1], words[2], words.length == 4 ? words[3] : "");
    }

    private String line() {
        return String.join(" ", name, module, version, digest);
    }

    private Pin resolved(Path go) throws IOException {
        var download = new ObjectMapper()
                .readTree(Command.of(go, "mod", "download", "-json", module + "@" + version)
                        // Go gives no digest for a module that asks for a newer toolchain than it may use.
                        .env("GOTOOLCHAIN", "auto")
                        .in(Path.of("/"))
                        .output());
        return new Pin(
                name,
                module,
                download.path("Version").asText(),
                download.path("Sum").asText());
    }

    /** A folder with the program's files, which is built if the cache has none for this pin and this recipe. */
    Path build(String recipe, Project project, Cache cache, Supplier<Path> go) throws IOException {
        Path script = project.resolve("scripts/build-pinned.sh");
        return cache.entry(recipe + "-" + Sha256.shortOf(line() + Files.readString(script)), folder -> {
            System.err.printf("Building %s %s from its Go module. This takes a few minutes, once%n", recipe, version);
            Command.of(script, recipe, folder)
                    .env("PATH", go.get().resolveSibling("") + ":" + System.getenv("PATH"))
                    .timeout(Duration.ofHours(1))
                    .showingErrors()
                    .output();
        });
    }
}
