package dev.sandglass.controller.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds and counts resources in informers' caches. */
public final class Watches {
    private Watches() {}

    public static ResourceID sibling(HasMetadata resource, String name) {
        return new ResourceID(name, resource.getMetadata().getNamespace());
    }

    /** Registers a gauge with the number of resources in each phase. */
    public static <T extends HasMetadata, P extends Enum<P>> void countPhases(
            MeterRegistry meters, String name, SharedCache<T> cache, P[] phases, Function<T, @Nullable P> phaseOf) {
        for (P phase : phases) {
            Gauge.builder(
                            name,
                            () -> cache.list()
                                    .filter(resource -> phase.equals(phaseOf.apply(resource)))
                                    .count())
                    .description("How many are in each phase")
                    .tag("phase", phase.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
    }
}
