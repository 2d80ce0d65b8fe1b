package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Scope;
import dev.sandglass.controller.kube.Watches;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.pool.Pools;
import dev.sandglass.controller.status.EventRecorder;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.javaoperatorsdk.operator.Operator;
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

    private final Pools pools;
    private final NodeWatch nodes;
    private final EventRecorder events;
    private final MeterRegistry meters;
    private final Clock clock;

    @SuppressWarnings("NullAway.Init") // The SDK prepares the event sources before the first reconcile.
    private SandboxObserver observer;

    public SandboxReconciler(Pools pools, NodeWatch nodes, EventRecorder events, MeterRegistry meters, Clock clock) {
        this.pools = pools;
        this.nodes = nodes;
        this.events = events;
        this.meters = meters;
        this.clock = clock;
    }

    public void register(Operator operator, Scope scope) {
        ItemStore<Sandbox> store =
                pools.ledgers().sandboxStore(lease -> Desired.of(lease, clock.instant()) instanceof Desired.Valid);
        operator.register(this, settings -> scope.narrow(settings).withItemStore(store));
    }

    @Override
    public List<EventSource<?, Sandbox>> prepareEventSources(EventSourceContext<Sandbox> context) {
        observer = new SandboxObserver(context, pools, nodes);
        Watches.countPhases(
                meters,
                "sandglass.sandboxes",
                context.getPrimaryCache(),
                Phase.values(),
                sandbox -> sandbox.readStatus().phase());
        return observer.sources();
    }

    @Override
    public UpdateControl<Sandbox> reconcile(Sandbox sandbox, Context<Sandbox> context) {
        return Writes.againAfterConflict(() -> advance(
                WholeObjects.of(context.getClient(), sandbox),
                new SandboxActions(context, observer, pools.desk(), events)));
    }

    private UpdateControl<Sandbox> advance(Sandbox sandbox, SandboxActions actions) {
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
