package dev.sandglass.client.internal.draft;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.pool.PoolSpec;
import dev.sandglass.client.internal.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A SandboxPool that is yet to be created. Its constructor throws {@link InvalidValueException}.
 *
 * @param name null for a new one
 * @param warm null for the API's default
 */
public record PoolDraft(
        @Nullable String name,
        SandboxDraft members,
        int size,
        @Nullable Integer warm,
        boolean frozen) {

    public PoolDraft {
        if (members.source(Kind.POOL).isPresent()
                || members.source(Kind.SANDBOX).isPresent()) {
            throw new InvalidValueException(
                    "a pool's members cannot be leases or forks; start them from an image or a snapshot");
        }
        if (members.isNamed() || members.spec().has(SandboxDraft.VOLUMES)) {
            throw new InvalidValueException(
                    "a pool's members cannot have a name or volumes of their own; leave those out");
        }
        if (size < 0 || size > PoolSpec.MAX_SIZE) {
            throw new InvalidValueException("size " + size + " is out of range; give 0 to " + PoolSpec.MAX_SIZE);
        }
        if (warm != null && (warm < 0 || warm > size)) {
            throw new InvalidValueException(
                    "warm " + warm + " is out of range; warm members count toward size, so give 0 to " + size);
        }
    }

    public ObjectNode spec() {
        ObjectNode spec = members.spec().put("size", size);
        if (warm != null) {
            spec.put("warm", warm);
        }
        return frozen ? spec.put("idle", "Frozen") : spec;
    }

    /** The given name, or a new one at each call. */
    public String pickName() {
        return name == null ? SandboxDraft.uniqueName("pool") : name;
    }
}
