package dev.sandglass.controller.sandbox;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.controller.kube.Watches;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.SurroundingsWatch;
import dev.sandglass.controller.pool.Pools;
import dev.sandglass.controller.snapshot.SnapshotView;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches pods, the kubelet's warnings, nodes and snapshots, and gathers from them what concerns one Sandbox. */
final class SandboxObserver {
    private static final String BY_SOURCE = "source";
    private static final String BY_SNAPSHOT = "snapshot";

    private final KubernetesClient client;
    private final InformerEventSource<Pod, Sandbox> pods;
    private final SurroundingsWatch<Sandbox> surroundings;
    private final Pools pools;
    private final InformerEventSource<SandboxSnapshot, Sandbox> snapshots;

    SandboxObserver(EventSourceContext<Sandbox> context, Pools pools, NodeWatch nodes) {
        this.pools = pools;
        client = context.getClient();
        pods = watchPods(context);
        surroundings = new SurroundingsWatch<>(context, Set::of, nodes, SandboxObserver::mayStartOn);
        snapshots = watchSnapshots(context);
    }

    List<EventSource<?, Sandbox>> sources() {
        return surroundings.sourcesWith(List.of(pods, snapshots, pools.leaseBell()));
    }

    Observed observe(Sandbox sandbox) {
        PodView pod =
                Leases.hasNoPodName(sandbox) ? pools.desk().memberOf(sandbox).orElse(null) : podOf(sandbox);
        return new Observed(pod, surroundings.of(pod), snapshotsOf(sandbox), null);
    }

    private @Nullable PodView podOf(Sandbox sandbox) {
        PodView pod =
                pods.get(sibling(sandbox, podName(sandbox))).map(PodView::new).orElse(null);
        return mayBeWrong(pod, sandbox.readStatus()) ? fetchPod(sandbox) : pod;
    }

    /** Writes a pod, shows the result before its watch does, and starts no reconcile for it. */
    void change(Pod pod, UnaryOperator<Pod> write) {
        pods.eventFilteringUpdateAndCacheResource(pod, write);
    }

    /** Shows a new snapshot before its watch does. */
    void remember(SandboxSnapshot created) {
        snapshots.handleRecentResourceCreate(ResourceID.fromResource(created), created);
    }

    /** Shows a new or a claimed pod before its watch does. */
    void remember(Pod created) {
        pods.handleRecentResourceCreate(ResourceID.fromResource(created), created);
    }

    /** Asks the API server, past the cache. */
    @Nullable
    PodView fetchPod(Sandbox sandbox) {
        Pod pod = client.pods()
                .inNamespace(sandbox.getMetadata().getNamespace())
                .withName(podName(sandbox))
                .get();
        return pod == null ? null : new PodView(pod);
    }

    private static String podName(Sandbox sandbox) {
        return Objects.requireNonNullElse(
                sandbox.readStatus().podName(), sandbox.getMetadata().getName());
    }

    private Map<String, SnapshotView> snapshotsOf(Sandbox sandbox) {
        Map<String, SnapshotView> found = new TreeMap<>();
        Stream<SandboxSnapshot> named = Stream.of(fromSnapshot(sandbox), Stops.saveNameFor(sandbox))
                .flatMap(name -> snapshots.get(sibling(sandbox, name)).stream());
        Stream.concat(snapshots.byIndexStream(BY_SOURCE, Cache.metaNamespaceKeyFunc(sandbox)), named)
                .map(SnapshotView::new)
                .forEach(snapshot -> found.put(snapshot.name(), snapshot));
        SandboxStatus status = sandbox.readStatus();
        String save = status.savedSnapshot();
        if (save != null && Boolean.TRUE.equals(status.resumesSave())) {
            // A save that seems to be gone may be given up, so a cache's word is not enough.
            found.computeIfAbsent(save, name -> fetchSnapshot(sandbox, name));
        }
        if (status.podName() == null) {
            // The next pod is made from the template in one of these.
            for (String name : List.of(fromSnapshot(sandbox), Objects.toString(save, ""))) {
                found.computeIfPresent(name, (key, view) -> new SnapshotView(WholeObjects.of(client, view.snapshot())));
            }
        }
        return found;
    }

    private @Nullable SnapshotView fetchSnapshot(Sandbox sandbox, String name) {
        SandboxSnapshot snapshot = client.resources(SandboxSnapshot.class)
                .inNamespace(sandbox.getMetadata().getNamespace())
                .withName(name)
                .get();
        return snapshot == null ? null : new SnapshotView(snapshot);
    }

    /** Empty if there is none. */
    private static String fromSnapshot(Sandbox sandbox) {
        return SnapshotView.namedBy(sandbox.getSpec());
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

    private static InformerEventSource<Pod, Sandbox> watchPods(EventSourceContext<Sandbox> context) {
        // By name and label, and not by owner, so that a Sandbox also hears when the pod of its predecessor has gone.
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Pod.class, Sandbox.class)
                        .withLabelSelector(Names.SANDBOX_LABEL)
                        .withSecondaryToPrimaryMapper(pod -> Set.copyOf(List.of(
                                ResourceID.fromResource(pod),
                                sibling(pod, pod.getMetadata().getLabels().getOrDefault(Names.SANDBOX_LABEL, "")))))
                        .withPrimaryToSecondaryMapper((Sandbox sandbox) -> Set.of(ResourceID.fromResource(sandbox)))
                        .withInformerListLimit(ServerLists.INFORMER_PAGE)
                        .build(),
                context);
    }

    private static InformerEventSource<SandboxSnapshot, Sandbox> watchSnapshots(EventSourceContext<Sandbox> context) {
        context.getPrimaryCache().addIndexer(BY_SNAPSHOT, sandbox -> Watches.keys(sandbox, fromSnapshot(sandbox)));
        InformerEventSource<SandboxSnapshot, Sandbox> source = new InformerEventSource<>(
                InformerEventSourceConfiguration.from(SandboxSnapshot.class, Sandbox.class)
                        .withSecondaryToPrimaryMapper(snapshot -> Stream.concat(
                                        Stream.of(sibling(snapshot, new SnapshotView(snapshot).source())),
                                        context
                                                .getPrimaryCache()
                                                .byIndex(BY_SNAPSHOT, Cache.metaNamespaceKeyFunc(snapshot))
                                                .stream()
                                                .map(ResourceID::fromResource))
                                .collect(Collectors.toSet()))
                        .withPrimaryToSecondaryMapper((Sandbox sandbox) -> Set.of())
                        .withInformerListLimit(ServerLists.INFORMER_PAGE)
                        .build(),
                context);
        source.addIndexers(Map.of(BY_SOURCE, snapshot -> Watches.keys(snapshot, new SnapshotView(snapshot).source())));
        return source;
    }

    private static boolean mayStartOn(Sandbox sandbox, String node) {
        SandboxStatus status = sandbox.readStatus();
        return status.phase() == Phase.PENDING && (status.nodeName() == null || node.equals(status.nodeName()));
    }
}
