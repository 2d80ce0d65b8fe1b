package dev.sandglass.client;

import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.TemporaryResources;

/** A SandboxPool that this client has created. Threads may share it. */
public final class PoolHandle implements AutoCloseable {
    private final Sandglass client;
    private final TemporaryResources temporaries;
    private final Resource pool;

    PoolHandle(Sandglass client, TemporaryResources temporaries, Resource pool) {
        this.client = client;
        this.temporaries = temporaries;
        this.pool = pool;
    }

    public String name() {
        return pool.name();
    }

    /** The same as {@link Sandglass#lease} with this pool's name. */
    public SandboxHandle lease() {
        return client.lease(name());
    }

    /** Deletes the pool with its unleased members. Its leases run on. */
    @Override
    public void close() {
        temporaries.delete(pool);
    }

    @Override
    public String toString() {
        return pool.toString();
    }
}
