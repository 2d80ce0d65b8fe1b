package dev.sandglass.controller.clock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.status.EventRecorder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps each SandboxClock's status, and a finalizer while it has followers. Deletes it after its ttl. */
@ControllerConfiguration(
        name = "clock",
        generationAwareEventProcessing = false,
        // As for snapshots, the SDK's own finalizer would hang a deletion once the operator is gone.
        triggerReconcilerOnAllEvents = true)
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public record ClockReconciler(Caches caches, DesertedNodes deserted, EventRecorder events, Clock time)
        implements Reconciler<SandboxClock> {

    public ClockReconciler {
        caches.nodes.onChange(node -> caches.clocks
                .list()
                .filter(clock -> clock.readStatus().nodes().containsKey(node))
                .forEach(caches.clocks::reconcile));
    }

    @Override
    public List<EventSource<?, SandboxClock>> prepareEventSources(EventSourceContext<SandboxClock> context) {
        return List.of(caches.clocks.eventSource(context));
    }

    @Override
    public UpdateControl<SandboxClock> reconcile(SandboxClock clock, Context<SandboxClock> context) {
        return Writes.againAfterConflict(() ->
                context.isPrimaryResourceDeleted() ? Optional.empty() : advance(WholeObjects.of(caches.client, clock)));
    }

    /** Returns how soon to come again even if nothing changes. */
    private Optional<Duration> advance(SandboxClock seen) {
        Set<String> empty = deserted.of(seen, time.instant());
        var decision = ClockLifecycle.decide(
                seen,
                node -> !empty.contains(node) && caches.nodes.nodes().get(node).isPresent(),
                time.instant());
        SandboxClock clock = seen;
        if (decision.status() != null) {
            clock = caches.clocks.remember(writeStatus(seen, decision.status()));
            events.recordIfNew(clock, decision.verdict(), seen.readStatus().conditions());
        }
        Map<String, Object> finalizers = Writes.finalizerChange(clock, decision.hasFollowers());
        // The answer to the status may show a node that has joined since, and its event brings the next reconcile.
        if (!finalizers.isEmpty()
                && (decision.hasFollowers() || clock.readStatus().nodes().isEmpty())) {
            SandboxClock whole = WholeObjects.of(caches.client, clock);
            clock = caches.clocks.remember(
                    Writes.patchMetadata(caches.client, whole, Writes.finalizerChange(whole, decision.hasFollowers())));
        }
        if (!clock.isMarkedForDeletion() && Lifetimes.isOver(decision.expiry(), time.instant())) {
            Writes.deleteUnchanged(caches.client, clock);
        }
        Instant nextLook = DesertedNodes.mayHoldUp(clock) ? time.instant().plus(DesertedNodes.INTERVAL) : null;
        return Optional.ofNullable(
                Lifetimes.waitUntil(Lifetimes.earliest(Stream.of(decision.due(), nextLook)), time.instant()));
    }

    /** Nodes write all the time during steps, so the lock is on the last order and not on the version. */
    private SandboxClock writeStatus(SandboxClock clock, SharedClockStatus status) {
        SharedClockStatus previous = clock.readStatus();
        ClockOrder last = previous.order();
        ArrayNode patch = JsonNodeFactory.instance.arrayNode();
        operation(patch, "test", "/metadata/uid").put("value", clock.uid());
        operation(patch, "test", last == null ? "/status/observedGeneration" : "/status/order/number")
                .put("value", last == null ? previous.observedGeneration() : last.number());
        previous.nodes().forEach((name, node) -> {
            if (!status.nodes().containsKey(name)) {
                operation(patch, "test", "/status/nodes/" + name + "/followers").put("value", node.followers());
                operation(patch, "remove", "/status/nodes/" + name);
            }
        });
        JsonNode fields = Specs.write(status);
        Stream.of(Specs.write(previous), fields)
                .flatMap(JsonNode::propertyStream)
                .map(Map.Entry::getKey)
                .filter(field -> !field.equals("nodes"))
                .distinct()
                .forEach(field -> operation(patch, "add", "/status/" + field).set("value", fields.get(field)));
        try {
            return caches.client
                    .resource(clock)
                    .subresource("status")
                    .patch(PatchContext.of(PatchType.JSON), patch.toString());
        } catch (KubernetesClientException e) {
            boolean failedATest = Writes.isInvalid(e) && !Writes.cause(e).contains("is invalid");
            throw failedATest ? Writes.gone("The last order of " + clock.name()) : e;
        }
    }

    private static ObjectNode operation(ArrayNode patch, String kind, String path) {
        return patch.addObject().put("op", kind).put("path", path);
    }
}
