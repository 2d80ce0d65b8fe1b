package dev.sandglass.node.engine;

import dev.sandglass.node.process.NativePrograms;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes an engine again, by trying each gVisor that the node trusts with the hook of each release. */
public final class Rebuilder {
    private static final Logger LOG = LoggerFactory.getLogger(Rebuilder.class);

    /** A gVisor that the node trusts. It is looked up anew each time, since the node's own may be replaced. */
    public interface Gvisor {
        EngineSource find() throws IOException;
    }

    private record Recipe(String fingerprint, ReleasedEngines.Hook hook) {}

    private final EngineStore store;
    private final List<Gvisor> gvisors;
    private final List<ReleasedEngines.Hook> hooks = new ArrayList<>();

    /** A build copies and reads all of gVisor, so a refusal must not cost that each time. */
    private final Map<Recipe, String> digests = new HashMap<>();

    public Rebuilder(EngineStore store, List<Gvisor> gvisors) throws IOException {
        this.store = store;
        this.gvisors = List.copyOf(gvisors);
        hooks.add(new ReleasedEngines.Hook(
                "this release", Graft.REVISION, Base64.getEncoder().encodeToString(NativePrograms.hook())));
        hooks.addAll(ReleasedEngines.load().hooks());
    }

    /** Puts the engine into the store. Empty if no pair gives that digest. */
    public synchronized Optional<Engine> rebuild(String digest) throws IOException {
        for (Gvisor gvisor : gvisors) {
            try {
                if (rebuild(digest, gvisor.find())) {
                    return store.find(digest);
                }
            } catch (UnsupportedEngineException e) {
                LOG.warn("Passing over a gVisor in the search for the engine {}: {}", digest, e.getMessage());
            }
        }
        return Optional.empty();
    }

    private boolean rebuild(String digest, EngineSource source) throws IOException {
        for (ReleasedEngines.Hook hook : hooks) {
            Recipe recipe = new Recipe(source.fingerprint(), hook);
            if (digests.getOrDefault(recipe, digest).equals(digest)) {
                String built = store.build(source, hook.bytes(), hook.graft(), digest::equals);
                digests.put(recipe, built);
                if (built.equals(digest)) {
                    LOG.info("Rebuilt the engine {} from {} and the hook: {}", digest, source.name(), hook.origin());
                    return true;
                }
            }
        }
        return false;
    }
}
