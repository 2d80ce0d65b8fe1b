package dev.sandglass.devtool.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** File operations that make the parent folders which they need. */
public final class Disk {
    private Disk() {}

    public static Path write(Path file, String text) throws IOException {
        return Files.writeString(withParents(file), text);
    }

    public static Path writeProgram(Path file, String text) throws IOException {
        return makeExecutable(write(file, text));
    }

    public static Path makeExecutable(Path file) throws IOException {
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** A hard link where the file system allows one, else a copy. */
    public static void link(Path source, Path target) throws IOException {
        try {
            Files.createLink(withParents(target), source.toRealPath());
        } catch (FileSystemException e) {
            Files.copy(source, target);
        }
    }

    public static Path withParents(Path file) throws IOException {
        Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
        return file;
    }

    /** The entries of a folder that match a glob, in order; none if there is no such folder. */
    public static List<Path> list(Path folder, String glob) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        var matcher = folder.getFileSystem().getPathMatcher("glob:" + glob);
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> matcher.matches(entry.getFileName()))
                    .sorted()
                    .toList();
        }
    }

    /** Uses rm, which copes with trees deeper than PATH_MAX and never crosses into another file system. */
    public static void deleteTree(Path folder) {
        Command.of("rm", "-rf", "--one-file-system", "--", folder).output();
    }

    /** A text resource beside a class, with each <code>${name}</code> of the given names filled in. */
    public static String resource(Class<?> owner, String name, Map<String, ?> values) throws IOException {
        try (InputStream stream = Objects.requireNonNull(owner.getResourceAsStream(name), name)) {
            String text = new String(stream.readAllBytes(), UTF_8);
            for (Map.Entry<String, ?> value : values.entrySet()) {
                text = text.replace(
                        "${" + value.getKey() + "}", value.getValue().toString());
            }
            return text;
        }
    }
}
