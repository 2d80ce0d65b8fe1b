package dev.sandglass.controller.clock;

import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.controller.kube.SharedCache;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps two gauges for each SandboxClock, for as long as it exists. */
public final class ClockMeters {
    private final MeterRegistry meters;
    private final SharedCache<SandboxClock> clocks;
    private final Map<ResourceID, List<Gauge>> gauges = new ConcurrentHashMap<>();

    public ClockMeters(MeterRegistry meters, SharedCache<SandboxClock> clocks) {
        this.meters = meters;
        this.clocks = clocks;
    }

    public void start() {
        clocks.onChange(clock -> {
            ResourceID id = ResourceID.fromResource(clock);
            if (clocks.hasGone(clock) && clocks.get(id).isEmpty()) {
                Optional.ofNullable(gauges.remove(id)).ifPresent(gone -> gone.forEach(meters::remove));
            } else {
                gauges.computeIfAbsent(id, this::register);
            }
        });
    }

    private List<Gauge> register(ResourceID id) {
        return List.of(
                gauge(
                        id,
                        "sandglass.clock.followers",
                        "Running pods that follow the clock",
                        SharedClockStatus::followers),
                gauge(
                        id,
                        "sandglass.clock.synchronized.followers",
                        "Followers that have the latest edit",
                        SharedClockStatus::synchronizedFollowers));
    }

    private Gauge gauge(
            ResourceID id, String name, String description, Function<SharedClockStatus, @Nullable Integer> count) {
        return Gauge.builder(
                        name,
                        () -> clocks.get(id)
                                .map(SandboxClock::readStatus)
                                .map(count)
                                .orElse(0))
                .description(description)
                .tags("namespace", id.getNamespace().orElse(""), "clock", id.getName())
                .register(meters);
    }
}
