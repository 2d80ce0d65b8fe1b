package dev.sandglass.node.snapshot.files;

import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** An image with one program, {@code tree.c}, and the files under {@code /work} that its {@code change} expects. */
final class TestImage {
    static final Host HOST = new Host(Path.of("/"), List.of());
    static final Duration TIMEOUT = Duration.ofMinutes(2);
    static final int UNCHANGED_BYTES = 1 << 20;

    private TestImage() {}

    static Path create(Path image) throws IOException {
        Path program = Files.createDirectories(image.resolve("bin")).resolve("tree");
        run("musl-gcc", "-D_GNU_SOURCE", "-O1", "-static", "-o", program, "src/test/c/tree.c");
        Path work = Files.createDirectory(image.resolve("work"));
        for (String escaped : List.of(
                "edited",
                "deleted",
                "gone/below/file",
                "remade/old",
                "moved/below/file",
                "to-link/file",
                "to-folder",
                "a/b/mode",
                "linked",
                "odd%20%FF+%2541%0A/deleted%FE",
                "odd%20%FF+%2541%0A/kept%FD")) {
            Path file = Path.of(URI.create(work.toUri() + escaped));
            Files.createDirectories(file.getParent());
            Files.writeString(file, escaped);
        }
        Files.writeString(work.resolve("a/unchanged"), "x".repeat(UNCHANGED_BYTES));
        Files.createSymbolicLink(work.resolve("link-to-volume"), Path.of("../volume"));
        Files.createDirectory(image.resolve("volume"));
        Files.createDirectory(image.resolve("tmp"));
        return image;
    }

    static String run(Object... command) throws IOException {
        return HOST.run(TIMEOUT, Stream.of(command).map(Object::toString).toList());
    }

    /** Java cannot delete a tree that is deeper than a path may be long. */
    static void remove(Path tree) throws IOException {
        run("chmod", "-R", "u+rwx", tree);
        run("rm", "-rf", tree);
    }
}
