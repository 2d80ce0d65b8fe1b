package dev.sandglass.controller.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Starts reconciles for what no watch of their own controller sees. Ringing never blocks. */
public final class Doorbell<P extends HasMetadata> extends AbstractEventSource<Void, P> {
    private final Set<ResourceID> rung = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer;
    private final Duration delay;

    /** All rings for one resource within the delay make one reconcile. */
    public Doorbell(String name, Duration delay) {
        super(Void.class, name);
        this.delay = delay;
        this.timer = Executors.newSingleThreadScheduledExecutor(task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Before the start there is no need, since every resource is reconciled then. */
    @SuppressWarnings("FutureReturnValueIgnored") // The SDK's handler reports its own failures.
    public void ring(ResourceID resource) {
        if (isRunning() && rung.add(resource)) {
            timer.schedule(() -> answer(resource), delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private void answer(ResourceID resource) {
        rung.remove(resource);
        getEventHandler().handleEvent(new Event(resource));
    }

    @Override
    public Set<Void> getSecondaryResources(P primary) {
        return Set.of();
    }
}
