package dev.sandglass.controller.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.ResourceEventAware;
import io.javaoperatorsdk.operator.processing.event.source.controller.ControllerEventSource;
import io.javaoperatorsdk.operator.processing.event.source.inbound.SimpleInboundEventSource;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The cache of a kind that has a reconciler, filled by that reconciler's own informer. Write its resources with the
 * client and {@link #remember} the answer: the SDK's {@code resourceOperations} would hide the change from the listeners.
 */
public final class PrimaryCache<P extends HasMetadata> extends SharedCache<P> {
    private final Relay relay = new Relay();

    /** The kind's reconciler must have this among its event sources. */
    public EventSource<?, P> eventSource(EventSourceContext<P> context) {
        attach((ControllerEventSource<P>) context.getPrimaryCache());
        return relay;
    }

    /** The write that takes the last finalizer off deletes the resource, and its answer would stay in the cache. */
    @Override
    public P remember(P stored) {
        return stored.isMarkedForDeletion() && stored.getFinalizers().isEmpty() ? stored : super.remember(stored);
    }

    /** Asks for a reconcile, if there is such a resource. Never blocks. */
    public void reconcile(ResourceID id) {
        relay.propagateEvent(id);
    }

    public void reconcile(P resource) {
        reconcile(ResourceID.fromResource(resource));
    }

    /** Registers a gauge with the number of resources in each phase. */
    public <E extends Enum<E>> void countPhases(
            MeterRegistry meters, String name, E[] phases, Function<P, @Nullable E> phaseOf) {
        for (E phase : phases) {
            Gauge.builder(name, () -> list().map(phaseOf).filter(phase::equals).count())
                    .description("How many are in each phase")
                    .tag("phase", phase.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
    }

    private final class Relay extends SimpleInboundEventSource<P> implements ResourceEventAware<P> {
        @Override
        public void onResourceCreated(P resource) {
            changed(resource);
        }

        @Override
        public void onResourceUpdated(P resource, P old) {
            // The old one first, so that a listener that keeps the last is up to date.
            changed(old);
            changed(resource);
        }

        @Override
        public void onResourceDeleted(P resource) {
            changed(resource);
        }
    }
}
