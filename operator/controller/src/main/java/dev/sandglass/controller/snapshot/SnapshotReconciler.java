package dev.sandglass.controller.snapshot;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Watches;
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
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps each SandboxSnapshot's status, the label by which its node finds it, and its finalizer. Deletes it after its ttl. */
@ControllerConfiguration(
        name = "snapshot",
        generationAwareEventProcessing = false,
        // The SDK's own finalizer would be on every snapshot, and hang its deletion once the operator is gone.
        triggerReconcilerOnAllEvents = true)
@GradualRetry(maxAttempts = -1, initialInterval = 500, intervalMultiplier = 2, maxInterval = 60_000)
public final class SnapshotReconciler implements Reconciler<SandboxSnapshot> {
    private final Caches caches;
    private final SnapshotObserver observer;
    private final EventRecorder events;
    private final Clock clock;

    public SnapshotReconciler(Caches caches, EventRecorder events, MeterRegistry meters, Clock clock) {
        this.caches = caches;
        this.observer = new SnapshotObserver(caches);
        this.events = events;
        this.clock = clock;
        Watches.countPhases(
                meters,
                "sandglass.snapshots",
                caches.snapshots,
                SnapshotPhase.values(),
                snapshot -> snapshot.readStatus().phase());
    }

    @Override
    public List<EventSource<?, SandboxSnapshot>> prepareEventSources(EventSourceContext<SandboxSnapshot> context) {
        return List.of(caches.snapshots.eventSource(context));
    }

    @Override
    public UpdateControl<SandboxSnapshot> reconcile(SandboxSnapshot snapshot, Context<SandboxSnapshot> context) {
        if (context.isPrimaryResourceDeleted()) {
            return UpdateControl.noUpdate();
        }
        return Writes.againAfterConflict(() -> {
            SandboxSnapshot whole = WholeObjects.of(context.getClient(), snapshot);
            var decision = SnapshotLifecycle.decide(whole, observer.observe(whole), clock.instant());
            SandboxSnapshot stored = whole.isMarkedForDeletion() ? whole : writeStatus(whole, decision, context);
            UpdateControl<SandboxSnapshot> done = UpdateControl.noUpdate();
            if (Lifetimes.isOver(decision.expiry(), clock.instant()) && !stored.isMarkedForDeletion()) {
                Writes.deleteUnchanged(context.getClient(), stored);
                return done;
            }
            writeMetadata(stored, observer.isInUse(stored, decision.verdict().reason() == Reason.CAPTURED), context);
            Duration wait = Lifetimes.waitUntil(decision.expiry(), clock.instant());
            return wait == null || stored.isMarkedForDeletion() ? done : done.rescheduleAfter(wait);
        });
    }

    /** The lock of the resource's version keeps this from overwriting a report that the node has written since. */
    private SandboxSnapshot writeStatus(
            SandboxSnapshot snapshot, SnapshotLifecycle.Decision decision, Context<SandboxSnapshot> context) {
        if (decision.status().equals(snapshot.readStatus())) {
            return snapshot;
        }
        SandboxSnapshot updated = Writes.withStatus(new SandboxSnapshot(), snapshot, decision.status());
        SandboxSnapshot stored =
                caches.snapshots.remember(context.getClient().resource(updated).updateStatus());
        events.recordIfNew(snapshot, decision.verdict(), snapshot.readStatus().conditions());
        return stored;
    }

    private void writeMetadata(SandboxSnapshot stored, boolean inUse, Context<SandboxSnapshot> context) {
        if (!metadataChanges(stored, inUse).isEmpty()) {
            // The patch replaces the list of finalizers, so it must have them all.
            SandboxSnapshot snapshot = WholeObjects.of(context.getClient(), stored);
            Map<String, Object> changes = metadataChanges(snapshot, inUse);
            SandboxSnapshot patched = Writes.patchMetadata(context.getClient(), snapshot, changes);
            // An answer that crosses the object's deletion could stay in the cache's indexes.
            if (!patched.isMarkedForDeletion()) {
                caches.snapshots.remember(patched);
            }
        }
    }

    static Map<String, Object> metadataChanges(SandboxSnapshot snapshot, boolean inUse) {
        Map<String, Object> changes = new HashMap<>();
        String node = snapshot.readStatus().nodeName();
        if (node != null
                && !Names.nodeLabelValue(node)
                        .equals(snapshot.getMetadata().getLabels().get(Names.NODE_LABEL))) {
            changes.put("labels", Map.of(Names.NODE_LABEL, Names.nodeLabelValue(node)));
        }
        List<String> finalizers = new ArrayList<>(snapshot.getFinalizers());
        if (!inUse && finalizers.remove(SnapshotView.FINALIZER)) {
            changes.put("finalizers", finalizers);
        } else if (inUse && !finalizers.contains(SnapshotView.FINALIZER) && !snapshot.isMarkedForDeletion()) {
            finalizers.add(SnapshotView.FINALIZER);
            changes.put("finalizers", finalizers);
        }
        return changes;
    }
}
