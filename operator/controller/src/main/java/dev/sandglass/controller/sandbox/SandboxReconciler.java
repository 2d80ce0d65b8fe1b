package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Scope;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.status.EventRecorder;
import dev.sandglass.controller.status.Verdict;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.MaxReconciliationInterval;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Keeps each Sandbox's pod, Service and status. It needs no finalizer: what it makes goes with its owner. */
@ControllerConfiguration(
        name = "sandbox",
        generationAwareEventProcessing = false,
        // Finds a pod that has lost its label, and with it its place in the watch.
        maxReconciliationInterval =
                @MaxReconciliationInterval(interval = SandboxReconciler.RESYNC_MINUTES, timeUnit = TimeUnit.MINUTES))
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public final class SandboxReconciler implements Reconciler<Sandbox> {
    static final long RESYNC_MINUTES = 10;

    /** What a reconcile reads and writes. */
    interface Cluster {
        Observed observe(Sandbox sandbox);

        /** Returns what there is to observe afterwards: the new object, a pod that holds its name, or the refusal. */
        Observed create(Sandbox sandbox, Decision.Create step, Observed before);

        /** Writes the Service and the NetworkPolicy where they differ. Returns why one could not be written. */
        Optional<Verdict> keepNetwork(Sandbox sandbox, Decision decision, Observed observed);

        /** Writes the status if it differs, under the lock of the resource's version. Returns the Sandbox as stored. */
        Sandbox writeStatus(Sandbox sandbox, Decision decision);

        void take(Decision.Step step, Sandbox sandbox);
    }

    private final Caches caches;
    private final Cluster cluster;
    private final Clock clock;

    public SandboxReconciler(Caches caches, LeaseBinder binder, EventRecorder events, Clock clock) {
        this.caches = caches;
        this.cluster = new SandboxActions(caches, new SandboxObserver(caches, binder), binder, events);
        this.clock = clock;
    }

    public void register(Operator operator, Scope scope) {
        operator.register(this, settings -> scope.narrow(settings).withOnUpdateFilter(SandboxReconciler::isEdit));
    }

    /** A renewal changes no generation. After a gap in the watch, a successor of the same name comes as an update. */
    static boolean isEdit(Sandbox next, Sandbox old) {
        return next.generation() != old.generation()
                || !next.uid().equals(old.uid())
                || !Objects.equals(Lifetimes.renewalId(next), Lifetimes.renewalId(old));
    }

    @Override
    public List<EventSource<?, Sandbox>> prepareEventSources(EventSourceContext<Sandbox> context) {
        return caches.eventSources(context);
    }

    @Override
    public UpdateControl<Sandbox> reconcile(Sandbox sandbox, Context<Sandbox> context) {

        return Writes.againAfterConflict(() -> advance(WholeObjects.of(context.getClient(), sandbox), cluster, clock)
                .waitFrom(clock.instant())
                .filter(wait -> wait.toMinutes() < RESYNC_MINUTES));
    }

    static Decision advance(Sandbox sandbox, Cluster cluster, Clock clock) {
        Observed observed = cluster.observe(sandbox);
        Decision decision = SandboxLifecycle.decide(sandbox, observed, clock.instant());
        if (decision.step() instanceof Decision.Create create) {
            observed = cluster.create(sandbox, create, observed);
            decision = SandboxLifecycle.decide(sandbox, observed, clock.instant());
        }
        Optional<Verdict> refusal = cluster.keepNetwork(sandbox, decision, observed);
        if (refusal.isPresent() && !(decision.step() instanceof Decision.Create) && observed.refusal() == null) {
            decision = SandboxLifecycle.decide(sandbox, observed.refused(refusal.get()), clock.instant());
        }
        cluster.take(decision.step(), decision.isBrief() ? sandbox : cluster.writeStatus(sandbox, decision));
        return decision;
    }
}
