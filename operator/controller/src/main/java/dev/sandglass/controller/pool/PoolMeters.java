package dev.sandglass.controller.pool;

import static dev.sandglass.controller.kube.Caches.sibling;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.kube.Caches;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.search.Search;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** Each pool's metrics, for as long as it exists. */
public final class PoolMeters {
    private static final Duration[] BUCKETS = LongStream.of(
                    5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Caches caches;
    private final PoolCache cache;
    private final InstantSource clock;
    private final Set<ResourceID> registered = ConcurrentHashMap.newKeySet();
    private final Map<String, Arrival> arrivals = new ConcurrentHashMap<>();

    private record Arrival(Instant at, boolean hadToWait) {}

    public PoolMeters(MeterRegistry registry, Caches caches, PoolCache cache, InstantSource clock) {
        this.registry = registry;
        this.caches = caches;
        this.cache = cache;
        this.clock = clock;
    }

    public void start() {
        caches.pools.onChange(this::followPool);
        caches.sandboxes.onChange(this::followLease);
    }

    private void followPool(SandboxPool pool) {
        ResourceID id = ResourceID.fromResource(pool);
        if (caches.pools.hasGone(pool)) {
            registered.remove(id);
            Search.in(registry).tags(tags(id)).meters().forEach(registry::remove);
        } else if (registered.add(id)) {
            Map<String, ToLongFunction<PoolStatus>> states =
                    Map.of("warm", PoolStatus::warm, "starting", PoolStatus::starting, "leased", PoolStatus::leased);
            states.forEach((state, count) -> gauge("sandglass.pool.members", id, count)
                    .description("How many members are in each state")
                    .tag("state", state)
                    .register(registry));
            gauge("sandglass.pool.waiting.leases", id, PoolStatus::waiting)
                    .description("Leases that have no member yet")
                    .register(registry);
            List.of("warm", "cold").forEach(start -> timer(id, start));
        }
    }

    // Only the leader has listed a pool. A lease that it has not seen come counts from its creation.
    private void followLease(Sandbox lease) {
        ResourceID pool = sibling(lease, PoolCache.poolOf(lease));
        ObjectMeta metadata = lease.getMetadata();
        SandboxStatus status = lease.readStatus();
        if (!pool.getName().isEmpty() && status.readyAt() == null && !caches.sandboxes.hasGone(lease)) {
            Instant at = cache.isListed(pool) ? clock.instant() : Instant.parse(metadata.getCreationTimestamp());
            arrivals.merge(
                    metadata.getUid(),
                    new Arrival(at, status.ticket() != null),
                    (first, next) -> new Arrival(first.at, first.hadToWait || next.hadToWait));
            return;
        }
        Arrival arrival = arrivals.remove(metadata.getUid());
        if (arrival != null && status.readyAt() != null && cache.isListed(pool)) {
            timer(pool, arrival.hadToWait ? "cold" : "warm").record(Duration.between(arrival.at, clock.instant()));
        }
    }

    private Gauge.Builder<?> gauge(String name, ResourceID pool, ToLongFunction<PoolStatus> count) {
        Supplier<PoolStatus> status =
                () -> caches.pools.get(pool).map(SandboxPool::readStatus).orElse(PoolStatus.UNSEEN);
        return Gauge.builder(name, () -> count.applyAsLong(status.get())).tags(tags(pool));
    }

    private Timer timer(ResourceID pool, String start) {
        return Timer.builder("sandglass.pool.lease")
                .description("From a lease's arrival until it is ready; warm if it found a member waiting")
                .tags(tags(pool).and("start", start))
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    private static Tags tags(ResourceID pool) {
        return Tags.of("namespace", pool.getNamespace().orElse(""), "pool", pool.getName());
    }
}
