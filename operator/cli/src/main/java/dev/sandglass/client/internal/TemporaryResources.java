package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.draft.PoolDraft;
import dev.sandglass.client.internal.draft.SandboxDraft;
import io.fabric8.kubernetes.client.utils.Utils;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sandboxes, pools, snapshots and clocks that must not outlive this process. Closing deletes them. In case the process dies instead,
 * each has a ttl, which is renewed meanwhile.
 */
public final class TemporaryResources implements AutoCloseable {
    public static final Duration DEFAULT_ABANDON_AFTER = Duration.ofMinutes(10);

    /** After a silence of half the ttl, a renewal still comes in time. */
    private static final int RENEWALS_PER_TTL = 5;

    private static final Logger log = LoggerFactory.getLogger(TemporaryResources.class);
    private static final Map<String, String> LABELS = Map.of("app.kubernetes.io/managed-by", "sandglass-client");

    private record Entry(Resource resource, Future<?> renewals) {}

    private final Cluster cluster;
    private final SandboxOperations sandboxes;
    private final ClockOperations clocks;
    private final Duration timeout;
    private final Duration abandonAfter;
    private final Map<String, Entry> byUid = new ConcurrentHashMap<>();
    /** Closing waits for requests in flight, so that it misses no new resource and deletes none that is being kept. */
    private final ReadWriteLock closeLock = new ReentrantReadWriteLock();

    private final ScheduledExecutorService scheduler =
            Executors.newSingleThreadScheduledExecutor(Utils.daemonThreadFactory(this));

    public TemporaryResources(Waiter waiter, Duration abandonAfter) {
        this.cluster = waiter.cluster();
        this.sandboxes = new SandboxOperations(waiter);
        this.clocks = new ClockOperations(waiter);
        this.timeout = waiter.timeout();
        this.abandonAfter = abandonAfter;
    }

    /** Returns the sandbox once it is ready. One that does not get there is deleted. */
    public Resource create(SandboxDraft draft) {
        return createAll(List.of(draft)).get(0);
    }

    /** As {@link #create}, but it returns as soon as the sandbox takes commands. */
    public Resource open(SandboxDraft draft) {
        Resource submitted = register(() -> sandboxes.submitTemporary(expiring(draft), LABELS));
        return deletingOnFailure(List.of(submitted), () -> sandboxes.awaitCommands(submitted));
    }

    /** Starts the sandboxes side by side, and returns them once all are ready. If one does not get there, all are deleted. */
    List<Resource> createAll(List<SandboxDraft> drafts) {
        List<Resource> submitted = new ArrayList<>();
        return deletingOnFailure(submitted, () -> {
            drafts.forEach(draft -> submitted.add(register(() -> sandboxes.submitTemporary(expiring(draft), LABELS))));
            return awaitAll(submitted);
        });
    }

    /** A wait goes on from the state that it is given, which may be long past by the time of a later one's turn. */
    private List<Resource> awaitAll(List<Resource> written) {
        return written.stream()
                .map(sandbox -> sandboxes.awaitReady(written.size() == 1 ? sandbox : cluster.refresh(sandbox)))
                .toList();
    }

    /** The ttl begins only at readiness, so the startTimeout covers a sandbox that never gets that far. */
    private SandboxDraft expiring(SandboxDraft draft) {
        return draft.failingWhenLost()
                .withLifetime("startTimeout", timeout.plus(abandonAfter))
                .withLifetime("ttl", abandonAfter)
                .withLifetime("deleteAfterFinished", abandonAfter);
    }

    /** Returns the pool once it is filled. */
    public Resource pool(PoolDraft draft) {
        return readyOrDeleted(register(() -> sandboxes.submitPool(draft, abandonAfter, LABELS)));
    }

    /** Returns the snapshot once it is ready. One that does not get there is deleted. */
    public Resource snapshot(Resource sandbox, @Nullable String name, SnapshotType type) {
        return readyOrDeleted(
                register(() -> sandboxes.submitSnapshot(sandbox, name, type, null, abandonAfter, LABELS)));
    }

    /** Returns the SandboxClock once it has its date. */
    public Resource clock(WallClock beginning, @Nullable Rate rate) {
        return readyOrDeleted(register(() -> clocks.submit(null, beginning, rate, abandonAfter, LABELS)));
    }

    /** Removes a snapshot's ttl, if it is one of these. If that fails, it is still one of these. */
    public void keep(Resource snapshot) {
        release(snapshot, () -> {
            if (cluster.edit(snapshot, object().putNull("ttl"), object()).isBeingDeleted()) {
                throw Cluster.deleted(snapshot);
            }
        });
    }

    /**
     * Lets all of these sandboxes last, or deletes them all.
     *
     * @param lifetimes replace their temporary ones; what it lacks is removed
     */
    public List<Resource> keepAll(List<Resource> created, Map<String, Duration> lifetimes) {
        ObjectNode fields = object().putNull("startTimeout").putNull("ttl").putNull("deleteAfterFinished");
        lifetimes.forEach((field, length) -> fields.put(field, Durations.format(length)));
        List<Resource> kept = deletingOnFailure(created, () -> {
            List<Resource> edited = created.stream()
                    .map(sandbox -> cluster.edit(sandbox, fields, object()))
                    .toList();
            return awaitAll(edited);
        });
        kept.forEach(sandbox -> release(sandbox, () -> {}));
        return kept;
    }

    /** Deletes the resource, if it is one of these. */
    public void delete(Resource resource) {
        try {
            release(resource, () -> cluster.delete(resource));
        } catch (SandglassException e) {
            // It is left to expire, unless closing the client gets to delete it.
            stopRenewing(resource);
            throw e;
        }
    }

    @Override
    public void close() {
        closeLock.writeLock().lock();
        try {
            scheduler.shutdownNow();
            SandglassException failure = null;
            for (Entry entry : List.copyOf(byUid.values())) {
                try {
                    delete(entry.resource());
                } catch (SandglassException e) {
                    failure = failure == null ? e : failure;
                }
            }
            byUid.clear();
            if (failure != null) {
                throw failure;
            }
        } finally {
            closeLock.writeLock().unlock();
        }
    }

    private Resource register(Supplier<Resource> creation) {
        closeLock.readLock().lock();
        try {
            if (scheduler.isShutdown()) {
                throw ClientReason.CLOSED.because("the client has been closed");
            }
            Resource created = creation.get();
            long period = abandonAfter.dividedBy(RENEWALS_PER_TTL).toMillis();
            Future<?> renewals =
                    scheduler.scheduleWithFixedDelay(() -> renew(created), period, period, TimeUnit.MILLISECONDS);
            byUid.put(created.uid(), new Entry(created, renewals));
            return created;
        } finally {
            closeLock.readLock().unlock();
        }
    }

    /** Sends the last request for a resource. That works on an interrupted thread too, as after a test's timeout. */
    private void release(Resource resource, Runnable request) {
        boolean interrupted = Thread.interrupted();
        closeLock.readLock().lock();
        try {
            if (byUid.containsKey(resource.uid())) {
                request.run();
                stopRenewing(resource);
                byUid.remove(resource.uid());
            }
        } finally {
            closeLock.readLock().unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Resource readyOrDeleted(Resource submitted) {
        return deletingOnFailure(List.of(submitted), () -> sandboxes.awaitReady(submitted));
    }

    private <T> T deletingOnFailure(List<Resource> resources, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            for (Resource resource : resources) {
                try {
                    delete(resource);
                } catch (SandglassException also) {
                    e.addSuppressed(also);
                }
            }
            throw e;
        }
    }

    private void renew(Resource resource) {
        try {
            cluster.edit(
                    resource,
                    object(),
                    object().put(Names.RENEWAL_ANNOTATION, UUID.randomUUID().toString()));
        } catch (RuntimeException e) {
            if (e instanceof SandglassException refusal && ClientReason.NOT_FOUND.matches(refusal)) {
                stopRenewing(resource);
            } else if (byUid.containsKey(resource.uid()) && !scheduler.isShutdown()) {
                log.warn("Could not renew the ttl of {}, and will try again: {}", resource, e.getMessage());
            }
        }
    }

    private void stopRenewing(Resource resource) {
        Entry entry = byUid.get(resource.uid());
        if (entry != null) {
            entry.renewals().cancel(false);
        }
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }
}
