package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.snapshot.data.Manifest;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import dev.sandglass.node.snapshot.data.TooLargeException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The data of a capture that is under way. Closing it without a commit clears it away. */
public final class StagedSnapshot implements Closeable {
    private final SnapshotWriter writer;
    private final SnapshotId id;
    private final Path root;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean committed;

    StagedSnapshot(SnapshotWriter writer, SnapshotId id, Path root) {
        this.writer = writer;
        this.id = id;
        this.root = root;
    }

    /** Takes regular files, named with letters, digits and {@code ._-}, and no folders. */
    public Path folder() {
        return root.resolve(Manifest.DATA);
    }

    /** How many more bytes the folder may take under every limit; negative once it holds too many. It asks nothing of the bucket. */
    public long room() throws IOException {
        long size = size();
        return writer.allowance(this, size).bytes() - size;
    }

    /** Empties the folder for another try, which the files of the last must neither join nor take room from. */
    public void clear() throws IOException {
        for (Path file : FileTree.list(folder())) {
            Files.delete(file);
        }
    }

    /** Names the tightest limit. */
    public TooLargeException tooLarge() throws IOException {
        return new TooLargeException(writer.allowance(this, size()).refusal());
    }

    public void checkSize() throws IOException {
        if (room() < 0) {
            throw tooLarge();
        }
    }

    /** Makes the data durable, after which the folder is gone. A commit that failed may be tried again. */
    public StoredSnapshot commit(Map<String, String> facts, @Nullable Engine engineToKeep) throws IOException {
        if (committed || closed.get()) {
            throw new IllegalStateException("the capture of " + id + " has ended");
        }
        StoredSnapshot stored = writer.commit(this, facts, engineToKeep);
        committed = true;
        return stored;
    }

    @Override
    public void close() throws IOException {
        if (!closed.getAndSet(true)) {
            writer.end(this, committed);
        }
    }

    SnapshotId id() {
        return id;
    }

    Path root() {
        return root;
    }

    long size() throws IOException {
        return SnapshotDirectory.bytesIn(folder());
    }
}
