package dev.sandglass.controller.snapshot;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.status.EventRecorder;
import dev.sandglass.controller.status.Reason;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps each SandboxSnapshot's status, the label by which its node finds it, and its finalizer. Deletes it after its ttl. */
@ControllerConfiguration(
        name = "snapshot",
        generationAwareEventProcessing = false,
        // The SDK's own finalizer would be on every snapshot, and hang its deletion once the operator is gone.
        triggerReconcilerOnAllEvents = true)
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public record SnapshotReconciler(Caches caches, SnapshotObserver observer, EventRecorder events, Clock clock)
        implements Reconciler<SandboxSnapshot> {

    @Override
    public List<EventSource<?, SandboxSnapshot>> prepareEventSources(EventSourceContext<SandboxSnapshot> context) {
        return List.of(caches.snapshots.eventSource(context));
    }

    @Override
    public UpdateControl<SandboxSnapshot> reconcile(SandboxSnapshot snapshot, Context<SandboxSnapshot> context) {
        return Writes.againAfterConflict(
                () -> context.isPrimaryResourceDeleted() ? Optional.empty() : advance(snapshot));
    }

    /** Returns how soon to come again even if nothing changes. */
    private Optional<Duration> advance(SandboxSnapshot cached) {
        SandboxSnapshot snapshot = WholeObjects.of(caches.client, cached);
        var decision = SnapshotLifecycle.decide(snapshot, observer.observe(snapshot), clock.instant());
        SnapshotStatus previous = snapshot.readStatus();
        if (!snapshot.isMarkedForDeletion() && !decision.status().equals(previous)) {
            // The lock of the version keeps this from overwriting a report that the node has written since.
            snapshot = caches.snapshots.remember(Writes.status(caches.client, snapshot, decision.status()));
            events.recordIfNew(snapshot, decision.verdict(), previous.conditions());
        }
        Instant expiry = snapshot.isMarkedForDeletion() ? null : decision.expiry();
        if (Lifetimes.isOver(expiry, clock.instant())) {
            Writes.deleteUnchanged(caches.client, snapshot);
            return Optional.empty();
        }
        writeMetadata(snapshot, observer.isInUse(snapshot, decision.verdict().reason() == Reason.CAPTURED));
        return Optional.ofNullable(Lifetimes.waitUntil(expiry, clock.instant()));
    }

    private void writeMetadata(SandboxSnapshot stored, boolean inUse) {
        if (!metadataChanges(stored, inUse).isEmpty()) {
            // The patch replaces the list of finalizers, so it must have them all.
            SandboxSnapshot snapshot = WholeObjects.of(caches.client, stored);
            caches.snapshots.remember(Writes.patchMetadata(caches.client, snapshot, metadataChanges(snapshot, inUse)));
        }
    }

    static Map<String, Object> metadataChanges(SandboxSnapshot snapshot, boolean inUse) {
        Map<String, Object> changes = new HashMap<>(Writes.finalizerChange(snapshot, inUse));
        String node = snapshot.readStatus().nodeName();
        String label = node == null ? null : Names.nodeLabelValue(node);
        if (label != null && !label.equals(snapshot.getMetadata().getLabels().get(Names.NODE_LABEL))) {
            changes.put("labels", Map.of(Names.NODE_LABEL, label));
        }
        return changes;
    }
}
