package dev.sandglass.node.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** File operations that a crash cannot leave half done, or that span a tree. */
public final class FileTree {
    public static final Set<PosixFilePermission> EXECUTABLE = Set.copyOf(PosixFilePermissions.fromString("rwxr-xr-x"));
    public static final Set<PosixFilePermission> READABLE = Set.copyOf(PosixFilePermissions.fromString("rw-r--r--"));

    private FileTree() {}

    /** Replaces a file in one step, and keeps its permissions. */
    public static void replace(Path file, String text) throws IOException {
        replace(file, text.getBytes(UTF_8), Files.exists(file) ? Files.getPosixFilePermissions(file) : READABLE);
    }

    /** Replaces a file in one step. A program that runs from the old one is not disturbed. */
    public static void replace(Path file, byte[] content, Set<PosixFilePermission> permissions) throws IOException {
        Path next = file.resolveSibling("." + file.getFileName() + ".next");
        Files.write(next, content);
        Files.setPosixFilePermissions(next, permissions);
        sync(next);
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Waits until a file, or a folder with all that is in it, is on the disk. */
    public static void sync(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : list(path)) {
                sync(entry);
            }
        }
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    public static Optional<String> readIfPresent(Path file) throws IOException {
        try {
            return Optional.of(Files.readString(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** A folder's entries in order of name; none if there is no such folder. */
    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** The regular files at any depth, in order of path. */
    public static List<Path> filesUnder(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    /** Deletes a file or a tree, if it is there. Links are not followed. */
    public static void delete(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : list(path)) {
                delete(entry);
            }
        }
        Files.deleteIfExists(path);
    }
}
