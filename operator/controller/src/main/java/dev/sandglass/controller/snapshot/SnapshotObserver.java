package dev.sandglass.controller.snapshot;

import static dev.sandglass.controller.kube.Caches.sibling;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.PrimaryCache;
import dev.sandglass.controller.kube.SharedCache;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesResourceUtil;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Objects;
import java.util.stream.Stream;

/** Watches Sandboxes, pools and nodes, and gathers from them what concerns one snapshot. */
public final class SnapshotObserver {
    private final Caches caches;
    private final SharedCache.Index<Sandbox> sandboxesByRestored;
    private final SharedCache.Index<SandboxPool> poolsByRestored;

    public SnapshotObserver(Caches caches) {
        this.caches = caches;

        sandboxesByRestored =
                caches.sandboxes.index(sandbox -> sandbox.readStatus().restoring());
        poolsByRestored = caches.pools.index(pool -> SnapshotView.namedBy(pool.getSpec()));
        PrimaryCache<SandboxSnapshot> snapshots = caches.snapshots;
        var bySource = snapshots.index(snapshot -> new SnapshotView(snapshot).source());
        caches.sandboxes.onChange(sandbox -> {
            bySource.referringTo(ResourceID.fromResource(sandbox))
                    .filter(snapshot -> !hasEnded(snapshot) || new SnapshotView(snapshot).isHeld())
                    .forEach(snapshots::reconcile);
            restorable(sandbox).forEach(snapshots::reconcile);
        });
        caches.pools.onChange(pool -> snapshots.reconcile(sibling(pool, SnapshotView.namedBy(pool.getSpec()))));
        caches.nodes.onChange(node -> snapshots
                .list()
                .filter(snapshot -> node.equals(snapshot.readStatus().nodeName()))
                .forEach(snapshots::reconcile));
    }

    /** An order and a failure are both final, so the source and its pod come from the API server and not a cache. */
    SnapshotLifecycle.Observed observe(SandboxSnapshot snapshot) {
        if (hasEnded(snapshot) || snapshot.order().isPresent()) {
            return new SnapshotLifecycle.Observed(null, null, caches.nodes.nodes());
        }
        String name = new SnapshotView(snapshot).source();
        Sandbox source = KubernetesResourceUtil.isValidName(name.replace('.', '-'))
                ? caches.fetch(Sandbox.class, sibling(snapshot, name)).orElse(null)
                : null;
        String podName = source == null ? null : source.readStatus().podName();
        Pod pod = podName == null
                ? null
                : WholeObjects.get(
                        caches.client, Pod.class, snapshot.getMetadata().getNamespace(), podName);
        return new SnapshotLifecycle.Observed(source, pod == null ? null : new PodView(pod), caches.nodes.nodes());
    }

    /** Whether its deletion must wait. A Sandbox that is itself being deleted no longer updates its status. */
    boolean isInUse(SandboxSnapshot snapshot, boolean isReady) {
        ResourceID id = ResourceID.fromResource(snapshot);
        // One that has failed, or has no data, must be free to be deleted and captured again under its name.
        Stream<SandboxPool> naming = isReady ? poolsByRestored.referringTo(id) : Stream.empty();
        return Stream.<HasMetadata>concat(naming, sandboxesByRestored.referringTo(id))
                .anyMatch(user -> !user.isMarkedForDeletion());
    }

    private static boolean hasEnded(SandboxSnapshot snapshot) {
        return snapshot.readStatus().phase() == SnapshotPhase.FAILED
                || snapshot.report().isPresent();
    }

    // Not only the one in status.restoring, since a snapshot must also hear that a restore has ended.
    private static Stream<ResourceID> restorable(Sandbox sandbox) {
        return Stream.of(
                        SnapshotView.namedBy(sandbox.getSpec()),
                        SnapshotView.ofFork(sandbox),
                        Objects.toString(sandbox.readStatus().savedSnapshot(), ""))
                .filter(name -> !name.isEmpty())
                .map(name -> sibling(sandbox, name));
    }
}
