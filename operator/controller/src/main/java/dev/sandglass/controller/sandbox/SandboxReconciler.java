package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Watches;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.status.EventRecorder;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.MaxReconciliationInterval;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Keeps each Sandbox's pod and status. It needs no finalizer: the pod goes with its owner. */
@ControllerConfiguration(
        name = "sandbox",
        // Finds a pod that has lost its label, and with it its place in the watch.
        maxReconciliationInterval =
                @MaxReconciliationInterval(interval = SandboxReconciler.RESYNC_MINUTES, timeUnit = TimeUnit.MINUTES))
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public final class SandboxReconciler implements Reconciler<Sandbox> {
    static final long RESYNC_MINUTES = 10;

    /** How long a node may take to pause or resume before the status says that it is at it. */
    private static final Duration BRIEF = Duration.ofMillis(250);

    private final Caches caches;
    private final SandboxObserver observer;
    private final SandboxActions actions;
    private final Clock clock;

    public SandboxReconciler(Caches caches, LeaseBinder binder, EventRecorder events, MeterRegistry meters, Clock clock) {
        this.caches = caches;
        this.observer = new SandboxObserver(caches, binder);
        this.actions = new SandboxActions(caches, observer, binder, events);
        this.clock = clock;
        Watches.countPhases(meters, "sandglass.sandboxes", caches.sandboxes, Phase.values(), sandbox -> sandbox.readStatus().phase());
    }

    @Override
    public List<EventSource<?, Sandbox>> prepareEventSources(EventSourceContext<Sandbox> context) {
        return caches.eventSources(context);
    }

    @Override
    public UpdateControl<Sandbox> reconcile(Sandbox sandbox, Context<Sandbox> context) {
        return Writes.againAfterConflict(() -> advance(
                WholeObjects.of(context.getClient(), sandbox)));
    }

    private UpdateControl<Sandbox> advance(Sandbox sandbox) {
        Observed observed = observer.observe(sandbox);
        Decision decision = SandboxLifecycle.decide(sandbox, observed, clock.instant());
        if (decision.step() instanceof Decision.Create create) {
            decision = SandboxLifecycle.decide(sandbox, actions.create(sandbox, create, observed), clock.instant());
        }
        UpdateControl<Sandbox> done = UpdateControl.noUpdate();
        if (decision.isBriefChangeOf(sandbox.readStatus())) {
            actions.take(decision.step(), sandbox);
            return done.rescheduleAfter(BRIEF);
        }
        actions.take(decision.step(), actions.writeStatus(sandbox, decision));
        return decision.waitFrom(clock.instant())
                .filter(wait -> wait.toMinutes() < RESYNC_MINUTES)
                .map(done::rescheduleAfter)
                .orElse(done);
    }
}
