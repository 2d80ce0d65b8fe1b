package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.kube.Doorbell;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.node.NodeWatch;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Keeps each pool's reserve and status. It needs no finalizer: unleased members go with the pool, and leased ones stay. */
@ControllerConfiguration(name = "pool")
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public final class PoolReconciler implements Reconciler<SandboxPool> {
    private final Semaphore threads;
    private final Ledgers ledgers;
    private final PoolKeeper keeper;
    private final NodeWatch nodes;
    private final Doorbell<SandboxPool> bell;
    private final Clock clock;

    @SuppressWarnings("NullAway.Init") // The SDK prepares the event sources before the first reconcile.
    private PoolObserver observer;

    PoolReconciler(
            Ledgers ledgers,
            PoolKeeper keeper,
            NodeWatch nodes,
            Doorbell<SandboxPool> bell,
            Semaphore threads,
            Clock clock) {
        this.ledgers = ledgers;
        this.keeper = keeper;
        this.nodes = nodes;
        this.bell = bell;
        this.threads = threads;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, SandboxPool>> prepareEventSources(EventSourceContext<SandboxPool> context) {
        observer = new PoolObserver(context, ledgers, nodes);
        return observer.sources(bell);
    }

    @Override
    public UpdateControl<SandboxPool> reconcile(SandboxPool pool, Context<SandboxPool> context) {
        ResourceID id = ResourceID.fromResource(pool);
        UpdateControl<SandboxPool> done = UpdateControl.noUpdate();
        if (!threads.tryAcquire()) {
            bell.ring(id);
            return done;
        }
        try {
            // Timers count whole milliseconds, and must not fire early.
            return Writes.againAfterConflict(() -> ledgers.of(id)
                    .flatMap(ledger -> keeper.keep(ledger, observer))
                    .map(at -> done.rescheduleAfter(
                            Math.max(0, Duration.between(clock.instant(), at).toMillis()) + 1))
                    .orElse(done));
        } finally {
            threads.release();
        }
    }
}
