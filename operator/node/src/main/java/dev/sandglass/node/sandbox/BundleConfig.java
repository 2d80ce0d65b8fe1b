package dev.sandglass.node.sandbox;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The {@code config.json} that containerd writes for a sandbox or a container. Edits of {@code spec} count once written.
 *
 * @param file where the agent sees it
 */
public record BundleConfig(Path file, ObjectNode spec) {
    public static Path fileIn(Host host, Path bundle) throws IOException {
        return host.file(bundle.resolve("config.json"));
    }

    public static BundleConfig read(Host host, Path bundle) throws IOException {
        Path file = fileIn(host, bundle);
        if (Json.tree(Files.readString(file)) instanceof ObjectNode spec) {
            return new BundleConfig(file, spec);
        }
        throw new IOException("the config.json in " + bundle + " is not a JSON object");
    }

    public void write() throws IOException {
        FileTree.replace(file, Json.write(spec));
    }
}
