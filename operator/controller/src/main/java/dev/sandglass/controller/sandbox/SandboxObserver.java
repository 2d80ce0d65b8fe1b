package dev.sandglass.controller.sandbox;

import static dev.sandglass.controller.kube.Caches.sibling;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.PrimaryCache;
import dev.sandglass.controller.kube.SharedCache;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.network.InternetPolicy;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import io.fabric8.kubernetes.api.model.Pod;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches pods, the kubelet's warnings, nodes, snapshots and network objects, and gathers from them what concerns one Sandbox. */
final class SandboxObserver {
    private final Caches caches;
    private final LeaseBinder binder;
    private final SharedCache.Index<SandboxSnapshot> snapshotsBySource;

    SandboxObserver(Caches caches, LeaseBinder binder) {
        this.caches = caches;
        this.binder = binder;
        snapshotsBySource = caches.snapshots.index(snapshot -> new SnapshotView(snapshot).source());
        PrimaryCache<Sandbox> sandboxes = caches.sandboxes;
        var bySnapshot = sandboxes.index(SandboxObserver::fromSnapshot);
        caches.ownPods.onChange(this::podChanged);
        caches.members.onChange(this::podChanged);
        caches.onWarning(sandboxes::reconcile);
        caches.services.onChange(service -> sandboxes.reconcile(ResourceID.fromResource(service)));
        caches.policies.onChange(policy -> Stream.concat(caches.ownPods.list(), caches.members.list())
                .filter(pod -> InternetPolicy.selects(policy, pod))
                .forEach(this::podChanged));
        caches.nodes.onChange(node ->
                sandboxes.list().filter(sandbox -> mayStartOn(sandbox, node)).forEach(sandboxes::reconcile));
        caches.snapshots.onChange(snapshot -> {
            sandboxes.reconcile(sibling(snapshot, new SnapshotView(snapshot).source()));
            bySnapshot.referringTo(ResourceID.fromResource(snapshot)).forEach(sandboxes::reconcile);
        });
    }

    Observed observe(Sandbox sandbox) {
        PodView pod = Leases.hasNoPodName(sandbox) ? binder.memberOf(sandbox).orElse(null) : podOf(sandbox);
        return new Observed(pod, caches.contextOf(pod), snapshotsOf(sandbox), null, null);
    }

    private @Nullable PodView podOf(Sandbox sandbox) {
        PodView pod = caches.pod(podId(sandbox)).map(PodView::new).orElse(null);
        return mayBeWrong(pod, sandbox.readStatus()) ? fetchPod(sandbox) : pod;
    }

    /** Asks the API server, past the cache. */
    @Nullable
    PodView fetchPod(Sandbox sandbox) {
        return caches.fetch(Pod.class, podId(sandbox)).map(PodView::new).orElse(null);
    }

    private static ResourceID podId(Sandbox sandbox) {
        return sibling(sandbox, Objects.requireNonNullElse(sandbox.readStatus().podName(), sandbox.name()));
    }

    private Map<String, SnapshotView> snapshotsOf(Sandbox sandbox) {
        Map<String, SnapshotView> found = new TreeMap<>();
        Stream<SandboxSnapshot> named = Stream.of(fromSnapshot(sandbox), Stops.saveNameFor(sandbox))
                .flatMap(name -> caches.snapshots.get(sibling(sandbox, name)).stream());
        Stream.concat(snapshotsBySource.referringTo(ResourceID.fromResource(sandbox)), named)
                .map(SnapshotView::new)
                .forEach(snapshot -> found.put(snapshot.name(), snapshot));
        SandboxStatus status = sandbox.readStatus();
        String save = status.savedSnapshot();
        if (save != null && Boolean.TRUE.equals(status.resumesSave()) && !found.containsKey(save)) {
            // A save that seems to be gone may be given up, so a cache's word is not enough.
            caches.fetch(SandboxSnapshot.class, sibling(sandbox, save))
                    .ifPresent(there -> found.put(save, new SnapshotView(there)));
        }
        if (status.podName() == null) {
            // The next pod is made from the template in one of these.
            for (String name : List.of(fromSnapshot(sandbox), Objects.toString(save, ""))) {
                found.computeIfPresent(
                        name, (key, view) -> new SnapshotView(WholeObjects.of(caches.client, view.snapshot())));
            }
        }
        return found;
    }

    /** Empty if there is none. */
    private static String fromSnapshot(Sandbox sandbox) {
        String ofFork = SnapshotView.ofFork(sandbox);
        return ofFork.isEmpty() ? SnapshotView.namedBy(sandbox.getSpec()) : ofFork;
    }

    // A new leader's cache may lag behind the status, and the cache holds only pods with the label.
    private static boolean mayBeWrong(@Nullable PodView cached, SandboxStatus status) {
        if (status.podName() != null && status.finishedAt() == null) {
            return cached == null || !cached.uid().equals(status.podUid());
        }
        return cached == null
                && status.lifecycle() != null
                && status.lifecycle().refusedSince() != null;
    }

    // By name and label, and not by owner, so that a Sandbox also hears when the pod of its predecessor has gone.
    private void podChanged(Pod pod) {
        caches.sandboxes.reconcile(ResourceID.fromResource(pod));
        String label = pod.getMetadata().getLabels().get(Names.SANDBOX_LABEL);
        if (label != null && !label.equals(pod.getMetadata().getName())) {
            caches.sandboxes.reconcile(sibling(pod, label));
        }
    }

    private static boolean mayStartOn(Sandbox sandbox, String node) {
        SandboxStatus status = sandbox.readStatus();
        return status.phase() == Phase.PENDING && (status.nodeName() == null || node.equals(status.nodeName()));
    }
}
