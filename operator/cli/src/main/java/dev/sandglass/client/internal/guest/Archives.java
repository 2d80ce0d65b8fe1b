package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.StringUtils;

/** Folders as tar streams. They carry contents, symbolic links and whether a file is executable, and nothing else. */
record Archives(Consumer<String> warnings) {
    /** Lists what to pack, and refuses a name that would arrive as another. */
    static List<Path> contents(Path folder) throws IOException {
        List<Path> contents;
        try (Stream<Path> paths = Files.walk(folder)) {
            contents = paths.skip(1).toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        for (Path path : contents) {
            if (!isText(folder.relativize(path))
                    || (Files.isSymbolicLink(path) && !isText(Files.readSymbolicLink(path)))) {
                throw notText(path.toString(), "text in this machine's locale");
            }
        }
        return contents;
    }

    /** Java keeps a name's bytes in a Path, and puts this character in its text where it cannot read them. */
    private static boolean isText(Path path) {
        String text = path.toString();
        try {
            return text.indexOf('\uFFFD') < 0
                    || path.equals(path.getFileSystem().getPath(text));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** The library reads bytes that are no UTF-8 as question marks, so this compares with a reading that loses none. */
    static void requireTextNames(IOSupplier<InputStream> archive) throws IOException {
        try (var texts = new TarArchiveInputStream(archive.get(), UTF_8.name());
                var bytes = new TarArchiveInputStream(archive.get(), ISO_8859_1.name())) {
            for (TarArchiveEntry text; (text = texts.getNextEntry()) != null; ) {
                TarArchiveEntry raw = bytes.getNextEntry();
                if (questionMarks(text) != questionMarks(raw)) {
                    throw notText(text.getName(), "UTF-8");
                }
            }
        }
    }

    private static int questionMarks(TarArchiveEntry entry) {
        return StringUtils.countMatches(entry.getName() + entry.getLinkName(), '?');
    }

    private static IOException notText(String name, String wanted) {
        return new IOException("the name or the link's target of \"" + name + "\" is not " + wanted
                + "; rename it, or pack the folder with tar and copy that file");
    }

    void pack(Path folder, List<Path> contents, OutputStream out) throws IOException {
        var tar = new TarArchiveOutputStream(new BufferedOutputStream(out, 32 * 1024), UTF_8.name());
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
        for (Path path : contents) {
            add(tar, path, folder.relativize(path).toString().replace(File.separatorChar, '/'));
        }
        // Not after a failure, where it would make a part look like the whole.
        tar.close();
    }

    private void add(TarArchiveOutputStream tar, Path path, String name) throws IOException {
        if (Files.isSymbolicLink(path)) {
            TarArchiveEntry link = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
            link.setLinkName(Files.readSymbolicLink(path).toString());
            tar.putArchiveEntry(link);
        } else if (Files.isDirectory(path)) {
            tar.putArchiveEntry(new TarArchiveEntry(name + "/"));
        } else if (Files.isRegularFile(path)) {
            TarArchiveEntry file = new TarArchiveEntry(name);
            file.setSize(Files.size(path));
            file.setMode(Files.isExecutable(path) ? 0755 : 0644);
            tar.putArchiveEntry(file);
            Files.copy(path, tar);
        } else {
            warnings.accept("left out " + path + ", which is no file, folder or link");
            return;
        }
        tar.closeArchiveEntry();
    }

    /**
     * Unpacks what a guest has sent, which may be anything. The folder begins empty and links are made last, so nothing
     * is ever written through one.
     */
    void unpack(InputStream in, Path folder) throws IOException {
        Path root = (Files.isDirectory(folder) ? folder : Files.createDirectories(folder)).toRealPath();
        if (!PathUtils.isEmptyDirectory(root)) {
            throw new FileSystemException(folder.toString(), null, "is not empty; name a new or empty folder");
        }
        Map<Path, Path> links = new LinkedHashMap<>();
        var tar = new TarArchiveInputStream(in, UTF_8.name());
        try {
            for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
                Path path = inside(root, entry.getName());
                if (entry.isDirectory()) {
                    Files.createDirectories(path);
                } else if (path.equals(root)) {
                    throw refused(entry.getName());
                } else {
                    Files.createDirectories(path.resolveSibling(""));
                    unpackFile(tar, entry, root, path, links);
                }
            }
        } catch (InvalidPathException e) {
            throw new IOException("the guest has a name that this machine cannot store: " + e.getMessage(), e);
        }
        for (Map.Entry<Path, Path> link : links.entrySet()) {
            if (staysInside(root, link.getKey(), link.getValue())) {
                Files.createSymbolicLink(link.getKey(), link.getValue());
            } else {
                warnings.accept("left out the link " + link.getKey() + ", which may lead out of " + root);
            }
        }
    }

    private void unpackFile(InputStream content, TarArchiveEntry entry, Path root, Path path, Map<Path, Path> links)
            throws IOException {
        if (entry.isSymbolicLink()) {
            links.put(path, root.getFileSystem().getPath(entry.getLinkName()));
        } else if (entry.isLink()) {
            Path original = inside(root, entry.getLinkName());
            if (Files.isRegularFile(original, NOFOLLOW_LINKS)) {
                Files.createLink(path, original);
            } else {
                warnings.accept("left out " + path + ", which is another name of something that is no file");
            }
        } else if (entry.isCharacterDevice() || entry.isBlockDevice() || entry.isFIFO()) {
            warnings.accept("left out " + path + ", which is no file, folder or link");
        } else {
            Files.copy(content, path);
            if ((entry.getMode() & 0100) != 0) {
                makeExecutable(path);
            }
        }
    }

    void makeExecutable(Path file) {
        if (!file.toFile().setExecutable(true, false)) {
            warnings.accept("could not make " + file + " executable");
        }
    }

    private static Path inside(Path root, String name) throws IOException {
        Path path = root.resolve(name).normalize();
        if (!path.startsWith(root)) {
            throw refused(name);
        }
        return path;
    }

    /** A ".." after a name is not trusted, since that name may be another link, from whose target it would go up. */
    private static boolean staysInside(Path root, Path link, Path target) {
        int roomAbove = link.getNameCount() - root.getNameCount() - 1;
        for (Path step : target) {
            if (step.toString().equals("..")) {
                if (roomAbove-- <= 0) {
                    return false;
                }
            } else if (!step.toString().equals(".")) {
                roomAbove = 0;
            }
        }
        return target.getRoot() == null;
    }

    private static IOException refused(String name) {
        return new IOException("the guest has sent the name \"" + name + "\", which is not inside the folder");
    }
}
