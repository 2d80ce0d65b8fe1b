package dev.sandglass.node.install.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.install.config.TargetFile.Kind;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * containerd's files as they are now. Two are equal if nothing that containerd reads has changed between them.
 *
 * @param settings those of {@code config}, without the agent's block
 * @param targets where the handler could go, the best first
 * @param imported the text of each file that {@code config} imports
 * @param merged the text into which the distribution merges drop-ins, if it does
 */
public record ConfigFiles(
        TargetFile config, JsonNode settings, List<TargetFile> targets, Map<Path, String> imported, String merged) {
    private static final String DROP_IN_NAME = "sandglass";

    public static ConfigFiles read(Host host, Distribution distribution, Path file) throws IOException {
        TargetFile config = target(host, file, Kind.CONFIG, "", false);
        JsonNode settings = ConfigText.parse(config.withoutBlock().orElse(""));
        Distribution.WatchedFolder watched = distribution.watched();
        List<TargetFile> targets = new ArrayList<>();
        Map<Path, String> imported = new HashMap<>();
        String merged = "";
        for (JsonNode entry : settings.path("imports")) {
            Path pattern = file.resolveSibling(entry.asText()).normalize();
            imported.putAll(matching(host, pattern));
            if (watched != null && pattern.equals(watched.merged())) {
                merged = imported.getOrDefault(pattern, "");
                targets.add(target(host, watched.path().resolve(DROP_IN_NAME + ".toml"), Kind.MERGED, "", true));
            } else if (pattern.toString().matches("[^*?\\[]*\\*[^*?\\[/]*")) {
                Path dropIn = Path.of(pattern.toString().replace("*", DROP_IN_NAME));
                targets.add(
                        target(host, dropIn, Kind.DROP_IN, "", watched != null && dropIn.startsWith(watched.path())));
            }
        }
        Distribution.Template template = distribution.template();
        targets.add(template == null ? config : template(host, template, file, versionOf(settings)));
        targets.sort(Comparator.comparing(target -> !target.hasBlock()));
        return new ConfigFiles(config, settings, targets, imported, merged);
    }

    /** An empty file is given version 2, which all releases read. */
    int version() {
        return versionOf(settings);
    }

    private static int versionOf(JsonNode settings) {
        return settings.isEmpty() ? 2 : Math.max(1, settings.path("version").asInt());
    }

    boolean hasRelativeImport() {
        return settings.path("imports")
                .valueStream()
                .anyMatch(entry -> !entry.asText().startsWith("/"));
    }

    private static Map<Path, String> matching(Host host, Path pattern) throws IOException {
        Map<Path, String> texts = new HashMap<>();
        PathMatcher matcher = pattern.getFileSystem().getPathMatcher("glob:" + pattern.getFileName());
        for (Path entry : FileTree.list(host.file(pattern.resolveSibling("")))) {
            Path file = pattern.resolveSibling(entry.getFileName());
            if (matcher.matches(entry.getFileName()) && Files.isRegularFile(host.file(file))) {
                texts.put(file, Files.readString(host.file(file)));
            }
        }
        return texts;
    }

    /** Creating the newer name would hide a template that the node has under the older one. */
    private static TargetFile template(Host host, Distribution.Template template, Path config, int version)
            throws IOException {
        TargetFile older = target(host, config.resolveSibling(template.name()), Kind.TEMPLATE, template.base(), false);
        TargetFile newer =
                target(host, config.resolveSibling(template.nameForVersion3()), Kind.TEMPLATE, template.base(), false);
        return version >= 3 && (newer.text().isPresent() || older.text().isEmpty()) ? newer : older;
    }

    private static TargetFile target(Host host, Path file, Kind kind, String base, boolean watched) throws IOException {
        Optional<String> text = FileTree.readIfPresent(host.file(file));
        Path folder = host.file(file).resolveSibling("");
        while (!Files.exists(folder)) {
            folder = folder.resolveSibling("");
        }
        return new TargetFile(file, kind, text, base, Files.isWritable(folder), watched);
    }
}
