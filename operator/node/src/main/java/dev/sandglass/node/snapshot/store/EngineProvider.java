package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.engine.Rebuilder;
import dev.sandglass.node.snapshot.bucket.BucketEngines;
import dev.sandglass.node.snapshot.bucket.EngineTrust;
import dev.sandglass.node.snapshot.data.EngineUnavailableException;
import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gets the engine that a snapshot names: from the node, from the bucket if it is trusted, or by building it again. */
final class EngineProvider {
    private final EngineStore store;
    private final Rebuilder rebuilder;
    private final @Nullable BucketEngines bucket;
    private final EngineTrust trust;

    EngineProvider(EngineStore store, Rebuilder rebuilder, @Nullable BucketEngines bucket, EngineTrust trust) {
        this.store = store;
        this.rebuilder = rebuilder;
        this.bucket = bucket;
        this.trust = trust;
    }

    Engine get(SnapshotId id, String digest) throws IOException {
        Optional<Engine> engine = store.find(digest);
        return engine.isPresent() ? engine.get() : obtain(digest).orElseThrow(() -> refusal(id, digest));
    }

    /** One at a time, so that restores which start together share the work. */
    private synchronized Optional<Engine> obtain(String digest) throws IOException {
        Optional<Engine> engine = store.find(digest);
        if (engine.isEmpty() && bucket != null && trust.allows(digest)) {
            engine = bucket.download(digest, store);
        }
        return engine.isPresent() ? engine : rebuilder.rebuild(digest);
    }

    private EngineUnavailableException refusal(SnapshotId id, String digest) {
        String cause = "this node neither has it nor can rebuild it";
        if (bucket == null) {
            return new EngineUnavailableException(id, digest, cause + "; take a new snapshot");
        }
        return new EngineUnavailableException(
                id,
                digest,
                trust.allows(digest)
                        ? cause + ", and the bucket has no intact copy; take a new snapshot"
                        : cause + ", and may not run the bucket's copy; if you trust the node that captured it, "
                                + trust.wayToAllow(digest));
    }
}
