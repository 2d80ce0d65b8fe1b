package dev.sandglass.devtool.tools;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A virtual environment in the cache, with the pinned packages that build, check and run the Python client. */
public final class Python {
    public static final String CLIENT = "operator/python";
    public static final String PINS = CLIENT + "/requirements-dev.txt";

    private Python() {}

    /** Run its tools with {@code -m}: their scripts name the folder in which the cache was filled. */
    public static Path interpreter(Project project, Cache cache) throws IOException {
        Path pins = project.resolve(PINS);
        String base = Command.of("python3", "-c", "import sys; print(sys.base_prefix, sys.version)")
                .output();
        return cache.entry("python-" + Sha256.shortOf(base + Files.readString(pins)), folder -> {
                    System.err.println("Installing the packages of " + PINS + " in the cache");
                    Command.of("python3", "-m", "venv", folder).output();
                    Command.of(folder.resolve("bin/python"), "-m", "pip", "install", "--requirement", pins)
                            .output();
                })
                .resolve("bin/python");
    }
}
