package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.file.PathUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Folders as tar streams. They carry contents, symbolic links and whether a file is executable, and nothing else. */
final class Archives {
    private static final Logger log = LoggerFactory.getLogger(Archives.class);

    private Archives() {}

    static void pack(Path folder, OutputStream out) throws IOException {
        var tar = new TarArchiveOutputStream(new BufferedOutputStream(out, 32 * 1024), UTF_8.name());
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.skip(1).toList()) {
                add(tar, path, folder.relativize(path).toString().replace(File.separatorChar, '/'));
            }
        }
        // Not after a failure, where it would make a part look like the whole.
        tar.close();
    }

    private static void add(TarArchiveOutputStream tar, Path path, String name) throws IOException {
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
            log.warn("Left out {}, which is no file, folder or link", path);
            return;
        }
        tar.closeArchiveEntry();
    }

    /**
     * Unpacks what a guest has sent, which may be anything. The folder begins empty and links are made last, so nothing
     * is ever written through one.
     */
    static void unpack(InputStream in, Path folder) throws IOException {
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
                log.warn("Left out the link {}, which may lead out of {}", link.getKey(), root);
            }
        }
    }

    private static void unpackFile(
            InputStream content, TarArchiveEntry entry, Path root, Path path, Map<Path, Path> links)
            throws IOException {
        if (entry.isSymbolicLink()) {
            links.put(path, root.getFileSystem().getPath(entry.getLinkName()));
        } else if (entry.isLink()) {
            Path original = inside(root, entry.getLinkName());
            if (Files.isRegularFile(original, NOFOLLOW_LINKS)) {
                Files.createLink(path, original);
            } else {
                log.warn("Left out {}, which is another name of something that is no file", path);
            }
        } else if (entry.isCharacterDevice() || entry.isBlockDevice() || entry.isFIFO()) {
            log.warn("Left out {}, which is no file, folder or link", path);
        } else {
            Files.copy(content, path);
            if ((entry.getMode() & 0100) != 0 && !path.toFile().setExecutable(true, false)) {
                log.warn("Could not make {} executable", path);
            }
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
