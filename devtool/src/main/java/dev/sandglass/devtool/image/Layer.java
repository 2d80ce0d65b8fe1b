package dev.sandglass.devtool.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Sha256;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** One layer of an image: a tar file, and its digest. */
record Layer(Path file, String digest) {
    /** Puts files into a tar file. */
    interface Contents {
        void addTo(Writer tar) throws IOException;
    }

    static Layer write(Path folder, Contents contents) throws IOException {
        Path file = folder.resolve("layer.tar");
        writeTar(file, contents);
        return sealed(folder, file);
    }

    /** An installed system, whose owners and setuid bits matter. */
    static Layer ofSystem(Path folder, Path root) throws IOException {
        Path file = folder.resolve("layer.tar");
        Command.of("tar", "--create", "--numeric-owner", "--file", file, "--directory", root)
                .with("--exclude=./usr/share/doc/*", "--exclude=./usr/share/locale/*", ".")
                .output();
        return sealed(folder, file);
    }

    private static Layer sealed(Path folder, Path file) throws IOException {
        Disk.write(folder.resolve("digest"), Sha256.of(file));
        return in(folder);
    }

    /** The layer that was written to a folder. */
    static Layer in(Path folder) throws IOException {
        return new Layer(folder.resolve("layer.tar"), Files.readString(folder.resolve("digest")));
    }

    static void writeTar(Path file, Contents contents) throws IOException {
        try (var tar = new TarArchiveOutputStream(
                new BufferedOutputStream(Files.newOutputStream(Disk.withParents(file)), 1 << 16), UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            contents.addTo(new Writer(tar));
        }
    }

    /** Gives every entry the same owner and time, so that equal contents have an equal digest. */
    static final class Writer {
        private static final FileTime TIME = FileTime.from(Instant.parse("2020-01-01T00:00:00Z"));

        private final TarArchiveOutputStream tar;
        private final Set<String> names = new HashSet<>();

        private Writer(TarArchiveOutputStream tar) {
            this.tar = tar;
        }

        void folder(String name) throws IOException {
            if (!names.contains(name)) {
                begin(name, new TarArchiveEntry(name + "/"), name.equals("tmp") ? 01777 : 0755);
                tar.closeArchiveEntry();
            }
        }

        /** The first file of a name wins. */
        void file(String name, Path source) throws IOException {
            if (!names.contains(name)) {
                var entry = new TarArchiveEntry(name);
                entry.setSize(Files.size(source));
                begin(name, entry, Files.isExecutable(source) ? 0755 : 0644);
                Files.copy(source, tar);
                tar.closeArchiveEntry();
            }
        }

        void text(String name, String text) throws IOException {
            byte[] bytes = text.getBytes(UTF_8);
            var entry = new TarArchiveEntry(name);
            entry.setSize(bytes.length);
            begin(name, entry, 0644);
            tar.write(bytes);
            tar.closeArchiveEntry();
        }

        void link(String name, String target) throws IOException {
            var entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
            entry.setLinkName(target);
            begin(name, entry, 0777);
            tar.closeArchiveEntry();
        }

        /** Everything below a folder, under a prefix that is empty or ends in a slash. */
        void tree(String prefix, Path root) throws IOException {
            try (Stream<Path> walk = Files.walk(root)) {
                for (Path path : walk.skip(1).sorted().toList()) {
                    String name = prefix + root.relativize(path);
                    if (Files.isSymbolicLink(path)) {
                        link(name, Files.readSymbolicLink(path).toString());
                    } else if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                        folder(name);
                    } else {
                        file(name, path);
                    }
                }
            }
        }

        private void begin(String name, TarArchiveEntry entry, int mode) throws IOException {
            if (name.contains("/")) {
                folder(name.substring(0, name.lastIndexOf('/')));
            }
            names.add(name);
            entry.setMode(mode);
            entry.setLastModifiedTime(TIME);
            tar.putArchiveEntry(entry);
        }
    }
}
