package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Writes;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * Keeps each pool's reserve and status, and deletes it after its ttl. It needs no finalizer: unleased members go with the pool, and leased ones stay.
 *
 * @param threads limits how many pools are reconciled at once
 */
@ControllerConfiguration(name = "pool")
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public record PoolReconciler(
        Caches caches,
        PoolCache cache,
        PoolObserver observer,
        PoolActions actions,
        Semaphore threads,
        InstantSource clock)
        implements Reconciler<SandboxPool> {
    /** The watch usually tells sooner of the steps just taken, and so starts the next batch. */
    private static final Duration NEXT_BATCH = Duration.ofMillis(200);

    @Override
    public List<EventSource<?, SandboxPool>> prepareEventSources(EventSourceContext<SandboxPool> context) {
        return List.of(caches.pools.eventSource(context));
    }

    @Override
    public UpdateControl<SandboxPool> reconcile(SandboxPool pool, Context<SandboxPool> context) {
        if (!threads.tryAcquire()) {
            return UpdateControl.<SandboxPool>noUpdate().rescheduleAfter(PoolCache.DELAY);
        }
        try {
            ResourceID id = ResourceID.fromResource(pool);
            return Writes.againAfterConflict(() -> cache.getListed(id).flatMap(this::advance));
        } finally {
            threads.release();
        }
    }

    /** Returns how soon to come again even if nothing changes. */
    private Optional<Duration> advance(PoolState state) {
        actions.keepNetwork(state);
        Decision decision = decide(state);
        if (decision.steps().isEmpty()) {
            return report(state, decision);
        }
        actions.take(decision.steps(), state);
        return cache.get(state.id()).flatMap(after -> report(after, decide(after)));
    }

    private Decision decide(PoolState state) {
        return PoolLifecycle.decide(observer.observe(state, actions.lastRefusal(state)), clock.instant());
    }

    private Optional<Duration> report(PoolState state, Decision decision) {
        Instant expiry = Lifetimes.instant(decision.status().expiresAt());
        if (Lifetimes.isOver(expiry, clock.instant())) {
            // A renewal that the cache lacks makes this fail.
            Writes.deleteUnchanged(caches.client, state.pool());
            return Optional.empty();
        }
        actions.writeStatus(state.pool(), decision);
        if (!decision.steps().isEmpty()) {
            return Optional.of(NEXT_BATCH);
        }
        // Timers count whole milliseconds, so this rounds up.
        return Optional.ofNullable(Lifetimes.earliest(Stream.of(decision.again(), expiry)))
                .map(at -> Duration.between(clock.instant(), at).plusNanos(999_999))
                .map(wait -> wait.isNegative() ? Duration.ZERO : wait);
    }
}
