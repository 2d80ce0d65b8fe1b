package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.SandglassException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The resources that must not outlive this process. Closing deletes them. For a process that dies instead, each sandbox
 * has lifetimes by which the controller removes it, and which are renewed meanwhile.
 */
public final class Temporaries implements AutoCloseable {
    public static final Duration DEFAULT_ABANDON_AFTER = Duration.ofMinutes(10);

    private static final Logger log = LoggerFactory.getLogger(Temporaries.class);
    private static final Map<String, String> LABELS = Map.of("app.kubernetes.io/managed-by", "sandglass-client");

    private final Cluster cluster;
    private final Sandboxes sandboxes;
    private final Duration timeout;
    private final Duration abandonAfter;
    private final Map<String, Resource> byUid = new ConcurrentHashMap<>();
    private final Map<String, Ttl> ttlsByUid = new ConcurrentHashMap<>();
    /** Creations share it, and closing waits for those in flight, so that it misses none. */
    private final ReadWriteLock gate = new ReentrantReadWriteLock();

    private final ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "sandglass-renewals");
        thread.setDaemon(true);
        return thread;
    });

    @SuppressWarnings("FutureReturnValueIgnored") // The task catches its failures, and ends with its executor.
    public Temporaries(Waits waits, Duration abandonAfter) {
        this.cluster = waits.cluster();
        this.sandboxes = new Sandboxes(waits);
        this.timeout = waits.timeout();
        this.abandonAfter = abandonAfter;
        long period = Expiry.checkPeriod(abandonAfter).toMillis();
        renewals.scheduleWithFixedDelay(this::renew, period, period, TimeUnit.MILLISECONDS);
    }

    /** Returns the sandbox once it is ready. One that does not get there is deleted. */
    public Resource create(SandboxDraft draft) {
        Instant asked = Instant.now();
        // The ttl begins only at readiness, so the startTimeout covers a sandbox that never gets that far.
        SandboxDraft expiring = draft.failingWhenLost()
                .withLifetime("startTimeout", timeout.plus(abandonAfter))
                .withLifetime("ttl", abandonAfter)
                .withLifetime("deleteAfterFinished", abandonAfter);
        Resource ready = readyOrDeleted(register(() -> sandboxes.submit(expiring, LABELS)));
        ttlsByUid.put(ready.uid(), new Ttl(ready, Expiry.of(ready, asked, Instant.now(), abandonAfter)));
        return ready;
    }

    /** Returns the snapshot once it is ready. One that does not get there is deleted. */
    public Resource snapshot(Resource sandbox, @Nullable String name, SnapshotType type) {
        return readyOrDeleted(register(() -> sandboxes.submitSnapshot(sandbox, name, type, null, LABELS)));
    }

    /** Runs a stop with no renewal meanwhile, since any edit of the spec makes the controller begin its save anew. */
    public void withoutRenewal(Resource sandbox, Runnable stop) {
        Ttl ttl = ttlsByUid.get(sandbox.uid());
        if (ttl == null) {
            stop.run();
            return;
        }
        ttl.extend(timeout.plus(abandonAfter));
        stop.run();
        // Not in a finally block: after a timeout, the save may still be running.
        ttl.extend(abandonAfter);
    }

    /** Lets a snapshot last. */
    public void keep(Resource snapshot) {
        byUid.remove(snapshot.uid());
    }

    /** Deletes the resource, if it is one of these. That works on an interrupted thread too, as after a test's timeout. */
    public void delete(Resource resource) {
        ttlsByUid.remove(resource.uid());
        boolean interrupted = Thread.interrupted();
        try {
            // It stays listed until it is deleted, so that a close on another thread cannot return before that.
            if (byUid.containsKey(resource.uid())) {
                cluster.delete(resource);
                byUid.remove(resource.uid());
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void close() {
        gate.writeLock().lock();
        try {
            renewals.shutdownNow();
            SandglassException failure = null;
            for (Resource resource : List.copyOf(byUid.values())) {
                try {
                    delete(resource);
                } catch (SandglassException e) {
                    byUid.remove(resource.uid());
                    failure = failure == null ? e : failure;
                }
            }
            if (failure != null) {
                throw failure;
            }
        } finally {
            gate.writeLock().unlock();
        }
    }

    private Resource register(Supplier<Resource> creation) {
        gate.readLock().lock();
        try {
            if (renewals.isShutdown()) {
                throw ClientReason.CLOSED.because("the client has been closed");
            }
            Resource created = creation.get();
            byUid.put(created.uid(), created);
            return created;
        } finally {
            gate.readLock().unlock();
        }
    }

    private Resource readyOrDeleted(Resource submitted) {
        try {
            return sandboxes.awaitReady(submitted);
        } catch (RuntimeException e) {
            try {
                delete(submitted);
            } catch (SandglassException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private void renew() {
        ttlsByUid.forEach((uid, ttl) -> {
            try {
                ttl.renewIfDue();
            } catch (RuntimeException e) {
                if (e instanceof SandglassException refusal && ClientReason.NOT_FOUND.matches(refusal)) {
                    ttlsByUid.remove(uid);
                } else if (ttlsByUid.containsKey(uid)) {
                    log.warn("Could not renew the ttl of {}, and will try again: {}", ttl.sandbox, e.getMessage());
                }
            }
        });
    }

    /** A sandbox's ttl, which one thread at a time extends. */
    private final class Ttl {
        private final Resource sandbox;
        private Expiry expiry;

        Ttl(Resource sandbox, Expiry expiry) {
            this.sandbox = sandbox;
            this.expiry = expiry;
        }

        synchronized void renewIfDue() {
            if (expiry.isDue(Instant.now(), abandonAfter)) {
                extend(abandonAfter);
            }
        }

        synchronized void extend(Duration fromNow) {
            Expiry moved = expiry.movedTo(Instant.now().plus(fromNow));
            cluster.edit(sandbox, JsonNodeFactory.instance.objectNode().put("ttl", Durations.format(moved.ttl())));
            expiry = moved;
        }
    }
}
