package dev.sandglass.controller.pool;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.kube.Caches;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** Each pool's metrics, for as long as it exists. */
public final class PoolMeters {
    private static final Duration[] BUCKETS = LongStream.of(
                    5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Map<ResourceID, OfPool> pools = new ConcurrentHashMap<>();
    private final Map<String, Arrival> arrivals = new ConcurrentHashMap<>();

    private record Arrival(Instant at, boolean hadToWait) {}

    public PoolMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    public void follow(Caches caches, PoolCache cache, InstantSource clock) {
        caches.pools.onChange(pool -> followPool(pool, caches.pools.hasGone(pool)));
        caches.sandboxes.onChange(lease -> {
            if (!PoolCache.poolOf(lease).isEmpty()) {
                followLease(lease, caches.sandboxes.hasGone(lease), cache, clock.instant());
            }
        });
    }

    private void followPool(SandboxPool pool, boolean gone) {
        ResourceID id = ResourceID.fromResource(pool);
        if (gone) {
            Optional.ofNullable(pools.remove(id)).ifPresent(old -> old.meters.forEach(registry::remove));
        } else {
            pools.computeIfAbsent(id, OfPool::new).status = pool.readStatus();
        }
    }

    // Only the leader has listed a pool. A lease that it has not seen come counts from its creation.
    private void followLease(Sandbox lease, boolean gone, PoolCache cache, Instant now) {
        ResourceID id = sibling(lease, PoolCache.poolOf(lease));
        ObjectMeta metadata = lease.getMetadata();
        SandboxStatus status = lease.readStatus();
        if (status.readyAt() == null && !gone) {
            Instant at = cache.isListed(id) ? now : Instant.parse(metadata.getCreationTimestamp());
            arrivals.merge(
                    metadata.getUid(),
                    new Arrival(at, status.ticket() != null),
                    (first, next) -> new Arrival(first.at, first.hadToWait || next.hadToWait));
            return;
        }
        Arrival arrival = arrivals.remove(metadata.getUid());
        OfPool pool = pools.get(id);
        if (arrival != null && pool != null && status.readyAt() != null && cache.isListed(id)) {
            (arrival.hadToWait ? pool.cold : pool.warm).record(Duration.between(arrival.at, now));
        }
    }

    private final class OfPool {
        final List<Meter> meters = new ArrayList<>();
        final Tags tags;
        final Timer warm;
        final Timer cold;
        volatile PoolStatus status = PoolStatus.UNSEEN;

        OfPool(ResourceID id) {
            tags = Tags.of("namespace", id.getNamespace().orElse(""), "pool", id.getName());
            members("warm", PoolStatus::warm);
            members("starting", PoolStatus::starting);
            members("leased", PoolStatus::leased);
            meters.add(Gauge.builder("sandglass.pool.waiting.leases", () -> status.waiting())
                    .description("Leases that have no member yet")
                    .tags(tags)
                    .register(registry));
            warm = latency("warm");
            cold = latency("cold");
        }

        private void members(String state, ToLongFunction<PoolStatus> count) {
            meters.add(Gauge.builder("sandglass.pool.members", () -> count.applyAsLong(status))
                    .description("How many members are in each state")
                    .tags(tags.and("state", state))
                    .register(registry));
        }

        private Timer latency(String start) {
            Timer timer = Timer.builder("sandglass.pool.lease")
                    .description("From a lease's arrival until it is ready; warm if it found a member waiting")
                    .tags(tags.and("start", start))
                    .serviceLevelObjectives(BUCKETS)
                    .register(registry);
            meters.add(timer);
            return timer;
        }
    }
}
