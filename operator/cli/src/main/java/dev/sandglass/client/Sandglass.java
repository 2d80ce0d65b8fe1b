package dev.sandglass.client;

import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Progress;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.Target;
import dev.sandglass.client.internal.TemporaryResources;
import dev.sandglass.client.internal.Waiter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A client for one namespace of a cluster that runs Sandglass. Threads may share it.
 *
 * <p>Its methods, and those of its handles, block until what they ask for has happened, and otherwise throw a
 * {@link SandglassException}.
 */
public final class Sandglass implements AutoCloseable {
    private final Waiter waiter;
    private final TemporaryResources temporaries;

    private Sandglass(Waiter waiter, Duration abandonAfter) {
        this.waiter = waiter;
        this.temporaries = new TemporaryResources(waiter, abandonAfter);
    }

    /** Uses the cluster and namespace that kubectl would use, or inside a pod that pod's. */
    public static Sandglass connect() {
        return builder().connect();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Creates a sandbox, and waits until it is ready. It lasts until its handle or this client is closed. */
    public SandboxHandle create(SandboxRequest request) {
        return handle(temporaries.create(request.toDraft()));
    }

    /**
     * As {@link #create}, but it returns up to a second sooner: once the sandbox has its clock and takes commands. The
     * handle's other methods wait for the rest. Other tools may not find the pod's address or logs yet.
     */
    public SandboxHandle open(SandboxRequest request) {
        return handle(temporaries.open(request.toDraft()));
    }

    /**
     * Leases a member of a SandboxPool, with the pool's clock, until the handle or this client is closed. For another
     * clock, see {@link SandboxRequest#fromPool}.
     */
    public SandboxHandle lease(String pool) {
        return create(SandboxRequest.fromPool(pool));
    }

    /** Creates a SandboxPool, and waits until its warm members are ready. It lasts until its handle or this client is closed. */
    public PoolHandle createPool(PoolRequest request) {
        return new PoolHandle(this, temporaries, temporaries.pool(request.draft));
    }

    /** Gives a handle for a sandbox that exists, in whatever phase. Closing that handle leaves the sandbox alone. */
    public SandboxHandle attach(String sandbox) {
        Resource found = waiter.cluster().get(Kind.SANDBOX, sandbox);
        return new SandboxHandle(waiter, temporaries, found, false);
    }

    /** Creates a SandboxClock under a new name. It lasts until its handle or this client is closed. */
    public SharedClockHandle createClock(SharedClockRequest request) {
        return new SharedClockHandle(waiter, temporaries, temporaries.clock(request.beginning, request.rate), true);
    }

    /** Gives a handle for a SandboxClock that exists. Closing that handle leaves the clock alone. */
    public SharedClockHandle attachClock(String clock) {
        return new SharedClockHandle(waiter, temporaries, waiter.cluster().get(Kind.CLOCK, clock), false);
    }

    /** Deletes what this client has created and is still open. */
    @Override
    public void close() {
        try {
            temporaries.close();
        } finally {
            waiter.cluster().close();
        }
    }

    private SandboxHandle handle(Resource created) {
        return new SandboxHandle(waiter, temporaries, created, true);
    }

    /** The settings of a client. */
    public static final class Builder {
        private static final Duration LONGEST = Duration.ofDays(365);

        private @Nullable Path kubeconfig;
        private @Nullable String context;
        private @Nullable String namespace;
        private Duration timeout = Waiter.DEFAULT_TIMEOUT;
        private Duration abandonAfter = TemporaryResources.DEFAULT_ABANDON_AFTER;
        private boolean sessions = true;

        private Builder() {}

        /** Takes the place of {@code KUBECONFIG} and {@code ~/.kube/config}. */
        public Builder kubeconfig(Path file) {
            kubeconfig = Objects.requireNonNull(file, "file");
            return this;
        }

        public Builder context(String name) {
            context = Objects.requireNonNull(name, "name");
            return this;
        }

        public Builder namespace(String name) {
            namespace = Objects.requireNonNull(name, "name");
            return this;
        }

        /** How long to wait for a start, a pause, a stop, a snapshot or a copy. The default is 5 minutes. */
        public Builder timeout(Duration length) {
            timeout = checked("timeout", length);
            return this;
        }

        /**
         * How long a sandbox, a pool, a clock, or a snapshot that is not kept, lasts once this client has died or lost the cluster. The
         * default is 10 minutes. A silence of half this length, as at a debugger's breakpoint, does no harm.
         */
        public Builder abandonAfter(Duration length) {
            abandonAfter = checked("abandonAfter", length);
            return this;
        }

        /**
         * Whether a sandbox's commands may share one exec, which is faster and the default. The cluster's audit log and
         * admission policies see that exec, and not the commands in it.
         */
        public Builder sessions(boolean allowed) {
            sessions = allowed;
            return this;
        }

        /** Reads the kubeconfig. The first request to the cluster comes later. */
        public Sandglass connect() {
            Cluster cluster = new Cluster(new Target(kubeconfig, context, namespace, false));
            if (sessions) {
                cluster.commands().sessions().enable();
            }
            return new Sandglass(new Waiter(cluster, timeout, Progress.NONE), abandonAfter);
        }

        private static Duration checked(String setting, Duration length) {
            if (length.compareTo(Duration.ofSeconds(1)) < 0 || length.compareTo(LONGEST) > 0) {
                throw new IllegalArgumentException(
                        setting + " " + length + " is out of range; give between a second and 365 days");
            }
            return length;
        }
    }
}
