package dev.sandglass.node.install.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.node.install.config.TargetFile.Kind;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds an edit that gives containerd the handler and changes no other setting. Releases differ in the names that they
 * read and in how they merge imports, so the node's own containerd judges a copy with each candidate.
 *
 * @param containerd its program
 * @param scratch a folder on the node for those copies
 */
public record EditFinder(Host host, Path containerd, ConfigFiles files, Handler handler, Path scratch) {
    /** No edit will do, until a file changes. */
    public static final class NoEditException extends IOException {
        NoEditException(String message) {
            super(message);
        }
    }

    /** The settings of a block, and the runtimes that they define. */
    private record Candidate(String settings, List<String> runtimes) {}

    public Edit find() throws IOException {
        ConfigDump now = current();
        // A block in the rendered file alone would go at the next start.
        boolean leftOver = files.config().hasBlock() && files.targets().stream().noneMatch(TargetFile::hasBlock);
        if (now.serves(handler) && !leftOver) {
            return Edit.none(files.config());
        }
        requireOwn(now.handler());
        List<String> causes = new ArrayList<>();
        for (TargetFile target : files.targets()) {
            if (!target.writable()) {
                causes.add(target.file() + " is read-only");
                continue;
            }
            Optional<Edit> edit = findIn(target, now);
            if (edit.isPresent()) {
                return edit.get();
            }
            causes.add("in " + target.file() + " containerd would ignore it, or lose other settings");
        }
        throw new NoEditException(
                "the runtime handler has no place: %s. Add it by hand, as the manual's page on nodes shows%s"
                        .formatted(
                                String.join("; ", causes),
                                files.imported().isEmpty() ? "" : "; an import may override the file"));
    }

    private ConfigDump current() throws IOException {
        try {
            // containerd 1.7 starts without a file, but does not dump what it then runs with.
            return ConfigDump.of(
                    host,
                    containerd,
                    files.config().text().isPresent() ? files.config().file() : Path.of("/dev/null"));
        } catch (ConfigDump.UnreadableException e) {
            throw new NoEditException(
                    "containerd cannot read " + files.config().file() + " as it is now: " + e.getMessage());
        }
    }

    private void requireOwn(JsonNode existing) throws NoEditException {
        if (existing.isMissingNode()) {
            return;
        }
        if (!files.config().hasBlock() && files.targets().stream().noneMatch(TargetFile::hasBlock)) {
            throw new NoEditException(
                    "containerd's files have a runtime handler that the agent did not write; remove it, or make it: "
                            + handler.tables(plugins().get(0)).strip().replaceAll("\\s+", " "));
        }
        String launcher = existing.at("/options/BinaryName").asText();
        if (!launcher.equals(handler.launcher().toString())) {
            throw new NoEditException("this node was set up with " + launcher
                    + ", and keeps its engines and snapshots beside that; set agent.dataDir back, or uninstall first");
        }
    }

    private Optional<Edit> findIn(TargetFile target, ConfigDump now) throws IOException {
        for (Candidate candidate : candidates(target)) {
            Optional<ConfigDump> then = tryOut(target, candidate.settings());
            if (then.isPresent()
                    && then.get().serves(handler)
                    && then.get().without(candidate.runtimes()).equals(now.without(candidate.runtimes()))) {
                return Optional.of(
                        new Edit(target, Optional.of(target.withBlock(version(target) + candidate.settings()))));
            }
        }
        return Optional.empty();
    }

    private List<Candidate> candidates(TargetFile target) {
        List<Candidate> candidates = new ArrayList<>();
        for (String plugin : plugins()) {
            candidates.add(new Candidate(handler.tables(plugin), List.of(Names.RUNTIME_HANDLER)));
            boolean inConfig = target.kind() == Kind.CONFIG || target.kind() == Kind.TEMPLATE;
            if (inConfig && ConfigDump.runtimes(files.settings(), plugin).isEmpty()) {
                candidates.add(new Candidate(
                        Handler.runcForContainerd1(plugin) + handler.tables(plugin),
                        List.of("runc", Names.RUNTIME_HANDLER)));
            }
        }
        return candidates;
    }

    /** The name that goes with the file's version, and later ones: on AKS, version 2 has the names of version 3. */
    private List<String> plugins() {
        return Handler.PLUGINS.subList(Math.min(files.version(), Handler.PLUGINS.size()) - 1, Handler.PLUGINS.size());
    }

    private String version(TargetFile target) {
        boolean hasOne = target.kind() == Kind.TEMPLATE
                || (target.kind() == Kind.CONFIG && !files.settings().isEmpty());
        return hasOne ? "" : "version = " + files.version() + "\n";
    }

    private Optional<ConfigDump> tryOut(TargetFile target, String settings) throws IOException {
        Path config = files.config().file();
        // containerd looks for a relative import beside the file that names it.
        Path trial = (files.hasRelativeImport() && files.config().writable() ? config.resolveSibling("") : scratch)
                .resolve(".sandglass-trial");
        Path step = scratch.resolve("step");
        Path dropIn = scratch.resolve("drop-in");
        try {
            if (target.kind() == Kind.CONFIG || target.kind() == Kind.TEMPLATE) {
                write(trial, files.config().withBlock(version(target) + settings));
            } else {
                // Imports are read breadth first, so the extra step puts this one after the file's own.
                write(trial, importing(config, step));
                write(step, importing(dropIn));
                write(dropIn, (target.kind() == Kind.MERGED ? files.merged() + "\n" : version(target)) + settings);
            }
            return Optional.of(ConfigDump.of(host, containerd, trial));
        } catch (ConfigDump.UnreadableException e) {
            return Optional.empty();
        } finally {
            Files.deleteIfExists(host.file(trial));
            FileTree.delete(host.file(scratch));
        }
    }

    private String importing(Path... imports) throws IOException {
        return ConfigText.write(Map.of(
                "version", files.version(),
                "imports", Stream.of(imports).map(Path::toString).toList()));
    }

    private void write(Path file, String text) throws IOException {
        // A copy may hold the passwords of registries.
        Files.createDirectories(host.file(file.resolveSibling("")));
        FileTree.replace(host.file(file), text.getBytes(UTF_8), PosixFilePermissions.fromString("rw-------"));
    }
}
