package dev.sandglass.node.engine;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A stock gVisor to make an engine of.
 *
 * @param name how a message refers to it
 * @param files where the agent reads each of its programs, by path in the engine
 */
public record EngineSource(String name, Map<String, Path> files) {
    static final String RUNSC = "runsc";
    private static final String SIDECARS = "gvisor-bin";
    private static final String SIDECAR_SENTRY = SIDECARS + "/gvisor_sentry";

    /**
     * Picks the gVisor that the chart's {@code agent.runsc} asks for.
     *
     * @param choice {@code auto}, {@code image}, or a path on the node
     */
    public static EngineSource choose(String choice, Host node, Path imageRunsc) throws IOException {
        Optional<Path> onNode = switch (choice) {
            case "auto" -> node.findProgram(RUNSC);
            case "image" -> Optional.empty();
            default -> Optional.of(Path.of(choice));
        };
        return onNode.isPresent()
                ? of("the node's " + onNode.get(), node, onNode.get())
                : of("the image's runsc", new Host(Path.of("/"), List.of()), imageRunsc);
    }

    private static EngineSource of(String name, Host host, Path runsc) throws IOException {
        if (!Files.isRegularFile(host.file(runsc))) {
            throw new UnsupportedEngineException(name + " does not exist");
        }
        Map<String, Path> files = new TreeMap<>(Map.of(RUNSC, host.file(runsc)));
        Path sidecars = host.realPath(runsc).resolveSibling(SIDECARS);
        for (Path entry : FileTree.list(host.file(sidecars))) {
            Path sidecar = host.file(sidecars.resolve(entry.getFileName()));
            if (Files.isRegularFile(sidecar)) {
                files.put(SIDECARS + "/" + entry.getFileName(), sidecar);
            }
        }
        return new EngineSource(name, files);
    }

    /** The program that runs the guest's kernel. Releases from August 2026 on keep it beside runsc. */
    String sentry() {
        return files.containsKey(SIDECAR_SENTRY) ? SIDECAR_SENTRY : RUNSC;
    }

    /** A text that changes when any of the files does, and costs no reading. */
    public String fingerprint() throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path file : files.values()) {
            text.append(file).append(new TreeMap<>(Files.readAttributes(file, "unix:ino,size,ctime")));
        }
        return text.toString();
    }
}
