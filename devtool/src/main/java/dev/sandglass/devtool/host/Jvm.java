package dev.sandglass.devtool.host;

import java.nio.file.Path;
import java.util.List;

/** The JDK that runs this process. */
public final class Jvm {
    private Jvm() {}

    public static Path home() {
        return Path.of(System.getProperty("java.home"));
    }

    /** The words that run a class of this process in a short-lived JVM of its own. */
    public static List<String> launch(Class<?> main) {
        return List.of(
                home().resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
    }
}
