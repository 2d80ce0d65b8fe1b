package dev.sandglass.node.storage;

import dev.sandglass.node.engine.Engine;
import java.io.Closeable;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A snapshot's checked data and its engine, which stay on this node until this is closed. Only read them. */
public final class OpenSnapshot implements Closeable {
    private final Path folder;
    private final Map<String, String> facts;
    private final @Nullable Engine engine;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    OpenSnapshot(Path folder, Map<String, String> facts, @Nullable Engine engine, Runnable release) {
        this.folder = folder;
        this.facts = facts;
        this.engine = engine;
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

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            release.run();
        }
    }
}
