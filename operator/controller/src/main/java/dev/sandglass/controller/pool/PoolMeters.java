package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Each pool's metrics, for as long as it exists. */
final class PoolMeters {
    private static final Duration[] BUCKETS = LongStream.of(
                    5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Map<ResourceID, OfPool> pools = new ConcurrentHashMap<>();

    PoolMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    void poolIs(ResourceID id, @Nullable SandboxPool pool) {
        if (pool != null) {
            pools.computeIfAbsent(id, OfPool::new).status = pool.readStatus();
        } else {
            Optional.ofNullable(pools.remove(id)).ifPresent(gone -> gone.meters.forEach(registry::remove));
        }
    }

    void served(ResourceID id, Duration wait, boolean foundWarm) {
        Optional.ofNullable(pools.get(id)).ifPresent(pool -> (foundWarm ? pool.warm : pool.cold).record(wait));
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
