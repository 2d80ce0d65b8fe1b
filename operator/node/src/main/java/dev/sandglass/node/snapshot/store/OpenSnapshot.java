package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.io.FileTree;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A snapshot's checked data and its engine, which stay on this node until this is closed. Only read them. */
public final class OpenSnapshot implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(OpenSnapshot.class);

    /** A manifest may name any file, and runsc obeys some: gcs_opts.json has it start a helper outside the sandbox. */
    private static final Set<String> MEMORY_FILES = Set.of("checkpoint.img", "pages.img", "pages_meta.img");

    private final Path folder;
    private final Map<String, String> facts;
    private final @Nullable Engine engine;
    private final DigestCache digests;
    private final Runnable release;
    private final List<Path> links = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    OpenSnapshot(
            Path folder, Map<String, String> facts, @Nullable Engine engine, DigestCache digests, Runnable release) {
        this.folder = folder;
        this.facts = facts;
        this.engine = engine;
        this.digests = digests;
        this.release = release;
    }

    public Path folder() {
        return folder;
    }

    public Map<String, String> facts() {
        return facts;
    }

    public Optional<Engine> engine() {
        return Optional.ofNullable(engine);
    }

    /** Gives a folder in the store the checkpoint's files that it lacks, until the close. gVisor follows no symbolic link. */
    public void linkInto(Path target) throws IOException {
        for (Path file : FileTree.list(folder)) {
            Path link = target.resolve(file.getFileName());
            if (MEMORY_FILES.contains(file.getFileName().toString()) && !Files.exists(link)) {
                digests.link(file, link);
                links.add(link);
            }
        }
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        try {
            for (Path link : links) {
                digests.unlink(folder.resolve(link.getFileName()), link);
            }
        } catch (IOException e) {
            LOG.warn("Leaving the links to {} to their folder's deletion: {}", folder, e.toString());
        } finally {
            release.run();
        }
    }
}
