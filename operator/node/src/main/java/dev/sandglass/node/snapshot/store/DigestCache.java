package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.engine.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The digests of files, each read once for as long as the file stays as it is. */
final class DigestCache {
    /** Every write moves ctime, and unlike mtime nobody can set it back. */
    private static final String STAMP = "unix:dev,ino,size,ctime";

    private record Known(Map<String, Object> stamp, String digest) {}

    private final Map<Path, Known> known = new ConcurrentHashMap<>();

    String of(Path file) throws IOException {
        Optional<String> remembered = ifKnown(file);
        if (remembered.isPresent()) {
            return remembered.get();
        }
        Known read = new Known(stampOf(file), Digests.ofFile(file));
        known.put(file, read);
        return read.digest();
    }

    synchronized Optional<String> ifKnown(Path file) throws IOException {
        Map<String, Object> stamp = stampOf(file);
        return Optional.ofNullable(known.get(file))
                .filter(entry -> entry.stamp().equals(stamp))
                .map(Known::digest);
    }

    void remember(Path file, String digest) throws IOException {
        known.put(file, new Known(stampOf(file), digest));
    }

    /** A link moves its file's ctime, and would have gigabytes read again for each restore. */
    synchronized void link(Path file, Path link) throws IOException {
        Optional<String> digest = ifKnown(file);
        Files.createLink(link, file);
        keep(file, digest);
    }

    synchronized void unlink(Path file, Path link) throws IOException {
        Optional<String> digest = ifKnown(file);
        Files.delete(link);
        keep(file, digest);
    }

    private void keep(Path file, Optional<String> digest) throws IOException {
        if (digest.isPresent()) {
            remember(file, digest.get());
        }
    }

    /** Follows the renaming of a folder, which leaves its files as they are. */
    void moved(Path from, Path to) {
        known.forEach((file, entry) -> {
            if (file.startsWith(from)) {
                known.put(to.resolve(from.relativize(file)), entry);
            }
        });
        forget(from);
    }

    void forget(Path folder) {
        known.keySet().removeIf(file -> file.startsWith(folder));
    }

    private static Map<String, Object> stampOf(Path file) throws IOException {
        return Files.readAttributes(file, STAMP, LinkOption.NOFOLLOW_LINKS);
    }
}
