package dev.sandglass.controller.snapshot;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.controller.kube.Watches;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.utils.KubernetesResourceUtil;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches Sandboxes, pools and nodes, and gathers from them what concerns one snapshot. */
final class SnapshotObserver {
    private static final String BY_SOURCE = "source";
    private static final String BY_NODE = "node";
    private static final String BY_RESTORED = "restored";

    private final KubernetesClient client;
    private final InformerEventSource<Sandbox, SandboxSnapshot> sandboxes;
    private final InformerEventSource<SandboxPool, SandboxSnapshot> pools;
    private final Nodes nodes;
    private final EventSource<?, SandboxSnapshot> nodeChanges;

    SnapshotObserver(EventSourceContext<SandboxSnapshot> context, NodeWatch nodeWatch) {
        client = context.getClient();
        sandboxes = watchSandboxes(context);
        pools = watchPools(context);
        nodes = nodeWatch.nodes();
        nodeChanges = followNodes(context, nodeWatch);
    }

    List<EventSource<?, SandboxSnapshot>> sources() {
        return List.of(sandboxes, pools, nodeChanges);
    }

    /** An order and a failure are both final, so the source and its pod come from the API server and not a cache. */
    SnapshotLifecycle.Observed observe(SandboxSnapshot snapshot) {
        if (hasEnded(snapshot) || snapshot.order().isPresent()) {
            return new SnapshotLifecycle.Observed(null, null, nodes);
        }
        String namespace = snapshot.getMetadata().getNamespace();
        Sandbox source = fetchSandbox(namespace, new SnapshotView(snapshot).source());
        String podName = source == null ? null : source.readStatus().podName();
        Pod pod = podName == null ? null : WholeObjects.pod(client, namespace, podName);
        return new SnapshotLifecycle.Observed(source, pod == null ? null : new PodView(pod), nodes);
    }

    /** Whether its deletion must wait. A Sandbox that is itself being deleted no longer updates its status. */
    boolean isInUse(SandboxSnapshot snapshot, boolean isReady) {
        String key = Cache.metaNamespaceKeyFunc(snapshot);
        // One that has failed, or has no data, must be free to be deleted and captured again under its name.
        Stream<SandboxPool> naming = isReady ? pools.byIndexStream(BY_RESTORED, key) : Stream.empty();
        return Stream.<HasMetadata>concat(naming, sandboxes.byIndexStream(BY_RESTORED, key))
                .anyMatch(user -> !user.isMarkedForDeletion());
    }

    private static boolean hasEnded(SandboxSnapshot snapshot) {
        return snapshot.readStatus().phase() == SnapshotPhase.FAILED
                || snapshot.report().isPresent();
    }

    private @Nullable Sandbox fetchSandbox(String namespace, String name) {
        return KubernetesResourceUtil.isValidName(name.replace('.', '-'))
                ? client.resources(Sandbox.class)
                        .inNamespace(namespace)
                        .withName(name)
                        .get()
                : null;
    }

    private static InformerEventSource<Sandbox, SandboxSnapshot> watchSandboxes(
            EventSourceContext<SandboxSnapshot> context) {
        var snapshots = context.getPrimaryCache();
        snapshots.addIndexer(BY_SOURCE, snapshot -> Watches.keys(snapshot, new SnapshotView(snapshot).source()));
        InformerEventSource<Sandbox, SandboxSnapshot> source = new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Sandbox.class, SandboxSnapshot.class)
                        .withSecondaryToPrimaryMapper(sandbox -> Stream.concat(
                                        snapshots.byIndex(BY_SOURCE, Cache.metaNamespaceKeyFunc(sandbox)).stream()
                                                .filter(snapshot ->
                                                        !hasEnded(snapshot) || new SnapshotView(snapshot).isHeld())
                                                .map(ResourceID::fromResource),
                                        restorable(sandbox))
                                .collect(Collectors.toSet()))
                        .withPrimaryToSecondaryMapper((SandboxSnapshot snapshot) -> Set.of())
                        .withInformerListLimit(ServerLists.INFORMER_PAGE)
                        .build(),
                context);
        source.addIndexers(Map.of(
                BY_RESTORED,
                sandbox -> Watches.keys(sandbox, sandbox.readStatus().restoring())));
        return source;
    }

    // Not only the one in status.restoring, since a snapshot must also hear that a restore has ended.
    private static Stream<ResourceID> restorable(Sandbox sandbox) {
        return Stream.of(
                        SnapshotView.namedBy(sandbox.getSpec()),
                        Objects.toString(sandbox.readStatus().savedSnapshot(), ""))
                .filter(name -> !name.isEmpty())
                .map(name -> sibling(sandbox, name));
    }

    private static InformerEventSource<SandboxPool, SandboxSnapshot> watchPools(
            EventSourceContext<SandboxSnapshot> context) {
        InformerEventSource<SandboxPool, SandboxSnapshot> source = new InformerEventSource<>(
                InformerEventSourceConfiguration.from(SandboxPool.class, SandboxSnapshot.class)
                        .withSecondaryToPrimaryMapper(pool -> Stream.of(SnapshotView.namedBy(pool.getSpec()))
                                .filter(name -> !name.isEmpty())
                                .map(name -> sibling(pool, name))
                                .collect(Collectors.toSet()))
                        .withPrimaryToSecondaryMapper((SandboxSnapshot snapshot) -> Set.of())
                        .withInformerListLimit(ServerLists.INFORMER_PAGE)
                        .build(),
                context);
        source.addIndexers(Map.of(BY_RESTORED, pool -> Watches.keys(pool, SnapshotView.namedBy(pool.getSpec()))));
        return source;
    }

    private static EventSource<?, SandboxSnapshot> followNodes(
            EventSourceContext<SandboxSnapshot> context, NodeWatch nodes) {
        var snapshots = context.getPrimaryCache();
        snapshots.addIndexer(
                BY_NODE,
                snapshot -> Stream.ofNullable(snapshot.readStatus().nodeName()).toList());
        return nodes.source(node -> snapshots.byIndex(BY_NODE, node).stream());
    }
}
