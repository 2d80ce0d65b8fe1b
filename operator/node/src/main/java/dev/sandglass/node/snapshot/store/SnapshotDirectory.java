package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.Manifest;
import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Complete snapshots on the node's disk. Each arrives and leaves by one rename. */
final class SnapshotDirectory {
    private static final int DEPTH = 3;

    private final Path root;
    private final ScratchDirectory scratch;
    private final DigestCache digests;

    SnapshotDirectory(Path root, ScratchDirectory scratch, DigestCache digests) throws IOException {
        this.root = Files.createDirectories(root);
        this.scratch = scratch;
        this.digests = digests;
    }

    Path dataOf(SnapshotId id) {
        return folderOf(id).resolve(Manifest.DATA);
    }

    private Path folderOf(SnapshotId id) {
        return root.resolve(id.path());
    }

    boolean has(SnapshotId id) {
        return Files.isDirectory(folderOf(id));
    }

    synchronized List<SnapshotId> ids() throws IOException {
        try (Stream<Path> paths = Files.walk(root, DEPTH)) {
            return paths.flatMap(
                            path -> SnapshotId.startOf(root.relativize(path).toString()).stream())
                    .toList();
        }
    }

    Optional<byte[]> manifest(SnapshotId id) throws IOException {
        try (InputStream in = Files.newInputStream(folderOf(id).resolve(Manifest.FILE))) {
            return Optional.of(Manifest.read(in));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Takes over a scratch folder that holds a manifest and its data. */
    synchronized void put(SnapshotId id, Path complete) throws IOException {
        Path folder = folderOf(id);
        Files.createDirectories(folder.getParent());
        Files.move(complete, folder, StandardCopyOption.ATOMIC_MOVE);
        digests.moved(complete, folder);
        for (Path parent : parentsOf(id)) {
            syncEntries(parent);
        }
        syncEntries(root);
    }

    private static void syncEntries(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }

    private List<Path> parentsOf(SnapshotId id) {
        return List.of(root.resolve(id.namespace()).resolve(id.name()), root.resolve(id.namespace()));
    }

    void remove(SnapshotId id) throws IOException {
        Path trash = scratch.reserve();
        try {
            takeOut(id, trash);
        } finally {
            scratch.discard(trash);
        }
    }

    private synchronized void takeOut(SnapshotId id, Path trash) throws IOException {
        if (has(id)) {
            Files.move(folderOf(id), trash, StandardCopyOption.ATOMIC_MOVE);
        }
        digests.forget(folderOf(id));
        for (Path parent : parentsOf(id)) {
            if (FileTree.list(parent).isEmpty()) {
                Files.deleteIfExists(parent);
            }
        }
    }

    /** Checks what can be checked without reading the data. */
    Manifest inspect(SnapshotId id, String digest) throws IOException {
        byte[] bytes = manifest(id).orElseThrow(() -> new DataUnavailableException(id, "it is not on this node"));
        Manifest manifest = Manifest.parse(id, bytes, digest);
        for (Manifest.Entry entry : manifest.files()) {
            Path file = dataOf(id).resolve(entry.name());
            entry.checkSize(id, Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) ? Files.size(file) : null);
            entry.checkDigest(id, digests.ifKnown(file).orElse(entry.digest()));
        }
        return manifest;
    }

    Manifest verify(SnapshotId id, String digest) throws IOException {
        Manifest manifest = inspect(id, digest);
        for (Manifest.Entry entry : manifest.files()) {
            entry.checkDigest(id, digests.of(dataOf(id).resolve(entry.name())));
        }
        // runsc reads a file by its name alone, whether or not the manifest lists it.
        if (FileTree.list(dataOf(id)).size() != manifest.files().size()) {
            throw new DataUnavailableException(id, "a file has been added since the capture");
        }
        return manifest;
    }

    synchronized long bytesOf(String namespace) throws IOException {
        long total = 0;
        for (Path name : FileTree.list(root.resolve(namespace))) {
            for (Path snapshot : FileTree.list(name)) {
                total += bytesIn(snapshot.resolve(Manifest.DATA));
            }
        }
        return total;
    }

    /** The size of a flat folder, in which a file that has just gone counts as empty. */
    static long bytesIn(Path folder) throws IOException {
        return FileTree.list(folder).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** The engines that the snapshots name, also those of a newer format, which an upgrade will read again. */
    Set<String> engines() throws IOException {
        Set<String> engines = new HashSet<>();
        for (SnapshotId id : ids()) {
            manifest(id).flatMap(Manifest::engineNamedIn).ifPresent(engines::add);
        }
        return engines;
    }
}
