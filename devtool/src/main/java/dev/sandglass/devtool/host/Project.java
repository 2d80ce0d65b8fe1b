package dev.sandglass.devtool.host;

import java.nio.file.Files;
import java.nio.file.Path;

/** This clone of the repository. */
public record Project(Path root) {
    /** The clone that holds the working directory. */
    public static Project find() {
        Path start = Path.of("").toAbsolutePath();
        for (Path folder = start; folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("mvnw")) && Files.isDirectory(folder.resolve("e2e"))) {
                return new Project(folder);
            }
        }
        throw new Failure(start + " is not inside a clone of Sandglass; change to one");
    }

    public Path resolve(String path) {
        return root.resolve(path);
    }

    /** The state folder of the cluster that {@code make up} leaves running. */
    public Path standingCluster() {
        return resolve(".cluster");
    }

    /** A state folder for a cluster that ends with this process. */
    public Path temporaryCluster(String purpose) {
        return resolve(
                "e2e/target/clusters/" + purpose + "-" + ProcessHandle.current().pid());
    }
}
