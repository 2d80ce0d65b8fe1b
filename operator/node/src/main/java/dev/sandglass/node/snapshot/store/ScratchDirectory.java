package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Folders for what is not yet complete or no longer wanted. One that this agent did not hand out is a dead agent's. */
final class ScratchDirectory {
    private final Path root;
    private final DigestCache digests;
    private final Set<Path> inUse = ConcurrentHashMap.newKeySet();

    ScratchDirectory(Path root, DigestCache digests) throws IOException {
        this.root = Files.createDirectories(root);
        this.digests = digests;
    }

    /** A name that nothing has yet. */
    Path reserve() {
        Path folder = root.resolve(UUID.randomUUID().toString());
        inUse.add(folder);
        return folder;
    }

    void discard(Path folder) throws IOException {
        try {
            digests.forget(folder);
            FileTree.delete(folder);
        } finally {
            inUse.remove(folder);
        }
    }

    void sweep() throws IOException {
        for (Path folder : FileTree.list(root)) {
            if (inUse.add(folder)) {
                discard(folder);
            }
        }
    }

    long freeBytes() {
        return root.toFile().getUsableSpace();
    }
}
