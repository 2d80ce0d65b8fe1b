package dev.sandglass.node.launch;

import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Builds of the launcher under AddressSanitizer and UndefinedBehaviorSanitizer. */
public final class Sanitized {
    private Sanitized() {}

    public static Path launcher() throws IOException {
        return build("launcher");
    }

    public static Path build(String program) throws IOException {
        Path file = Path.of("target/test-classes/sanitized", program).toAbsolutePath();
        new Host(Path.of("/"), List.of())
                .run(
                        Duration.ofMinutes(5),
                        List.of(
                                "make",
                                "--directory=" + Path.of("src/test/c").toAbsolutePath(),
                                "OUT=" + file.getParent(),
                                file.toString()));
        return file;
    }
}
