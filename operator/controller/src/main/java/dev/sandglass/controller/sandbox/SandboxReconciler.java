package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.status.EventRecorder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.MaxReconciliationInterval;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.HttpURLConnection;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Keeps each Sandbox's pod and status. It needs no finalizer: the pod goes with its owner. */
@ControllerConfiguration(
        name = "sandbox",
        // Finds a pod that has lost its label, and with it its place in the watch.
        maxReconciliationInterval = @MaxReconciliationInterval(interval = 10, timeUnit = TimeUnit.MINUTES))
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public final class SandboxReconciler implements Reconciler<Sandbox> {
    private static final Duration AFTER_CONFLICT = Duration.ofMillis(200);

    private final EventRecorder events;
    private final MeterRegistry meters;
    private final Clock clock;

    @SuppressWarnings("NullAway.Init") // The SDK prepares the event sources before the first reconcile.
    private SandboxObserver observer;

    public SandboxReconciler(EventRecorder events, MeterRegistry meters, Clock clock) {
        this.events = events;
        this.meters = meters;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, Sandbox>> prepareEventSources(EventSourceContext<Sandbox> context) {
        observer = new SandboxObserver(context);
        for (Phase phase : Phase.values()) {
            Gauge.builder(
                            "sandglass.sandboxes",
                            () -> context.getPrimaryCache()
                                    .list(sandbox -> sandbox.readStatus().phase() == phase)
                                    .count())
                    .description("Sandboxes in each phase")
                    .tag("phase", phase.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
        return observer.sources();
    }

    @Override
    public UpdateControl<Sandbox> reconcile(Sandbox sandbox, Context<Sandbox> context) {
        try {
            return advance(sandbox, new SandboxActions(context, observer, events));
        } catch (KubernetesClientException e) {
            return switch (e.getCode()) {
                // The Sandbox or its pod was changed or deleted meanwhile, which is no fault.
                case HttpURLConnection.HTTP_CONFLICT, HttpURLConnection.HTTP_NOT_FOUND ->
                    UpdateControl.<Sandbox>noUpdate().rescheduleAfter(AFTER_CONFLICT);
                default -> throw e;
            };
        }
    }

    private UpdateControl<Sandbox> advance(Sandbox sandbox, SandboxActions actions) {
        Decision decision = SandboxLifecycle.decide(sandbox, observer.observe(sandbox), clock.instant());
        if (decision.step() instanceof Decision.CreatePod create) {
            decision = SandboxLifecycle.decide(sandbox, actions.createPod(sandbox, create.pod()), clock.instant());
        }
        actions.writeStatus(sandbox, decision);
        if (decision.step() instanceof Decision.DeletePod delete) {
            actions.deletePod(delete.pod());
        }
        UpdateControl<Sandbox> done = UpdateControl.noUpdate();
        return decision.step() instanceof Decision.Retry retry ? done.rescheduleAfter(retry.after()) : done;
    }
}
