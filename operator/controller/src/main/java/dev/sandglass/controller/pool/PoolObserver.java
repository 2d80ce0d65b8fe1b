package dev.sandglass.controller.pool;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.controller.kube.Doorbell;
import dev.sandglass.controller.kube.Watches;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.pod.SurroundingsWatch;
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
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Watches the members for the ledgers, and what else a pool's decision needs: snapshots, warnings and nodes. */
final class PoolObserver implements PoolKeeper.Observer {
    private static final String BY_SNAPSHOT = "snapshot";

    private final KubernetesClient client;
    private final InformerEventSource<Pod, SandboxPool> pods;
    private final InformerEventSource<SandboxSnapshot, SandboxPool> snapshots;
    private final SurroundingsWatch<SandboxPool> surroundings;

    PoolObserver(EventSourceContext<SandboxPool> context, Ledgers ledgers, NodeWatch nodes) {
        client = context.getClient();
        pods = watchPods(context, ledgers);
        snapshots = watchSnapshots(context);
        surroundings = new SurroundingsWatch<>(
                context, this::poolOf, nodes, (pool, node) -> pool.readStatus().starting() > 0);
    }

    List<EventSource<?, SandboxPool>> sources(Doorbell<SandboxPool> bell) {
        return surroundings.sourcesWith(List.of(pods, snapshots, bell));
    }

    @Override
    public Observed observe(Census census, @Nullable Refusal refusal) {
        SnapshotView snapshot = snapshots
                .get(sibling(census.pool(), SnapshotView.namedBy(census.pool().getSpec())))
                .map(cached -> new SnapshotView(WholeObjects.of(client, cached)))
                .orElse(null);
        return new Observed(census, snapshot, surroundings.nodes(), surroundings::of, refusal);
    }

    private Set<ResourceID> poolOf(ResourceID pod) {
        // The watches start side by side, and every pool is reconciled once they all have.
        return pods.isRunning()
                ? pods.get(pod)
                        .map(found -> Set.of(sibling(found, Member.poolOf(found))))
                        .orElse(Set.of())
                : Set.of();
    }

    // The ledger starts the reconciles, since it knows which changes are news.
    private static InformerEventSource<Pod, SandboxPool> watchPods(
            EventSourceContext<SandboxPool> context, Ledgers ledgers) {
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Pod.class, SandboxPool.class)
                        .withLabelSelector(Names.POOL_LABEL)
                        .withSecondaryToPrimaryMapper(pod -> Set.of())
                        .withPrimaryToSecondaryMapper((SandboxPool pool) -> Set.of())
                        .withItemStore(ledgers.podStore())
                        .withInformerListLimit(ServerLists.INFORMER_PAGE)
                        .build(),
                context);
    }

    private static InformerEventSource<SandboxSnapshot, SandboxPool> watchSnapshots(
            EventSourceContext<SandboxPool> context) {
        var pools = context.getPrimaryCache();
        pools.addIndexer(BY_SNAPSHOT, pool -> Watches.keys(pool, SnapshotView.namedBy(pool.getSpec())));
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(SandboxSnapshot.class, SandboxPool.class)
                        .withSecondaryToPrimaryMapper(
                                snapshot -> pools.byIndex(BY_SNAPSHOT, Cache.metaNamespaceKeyFunc(snapshot)).stream()
                                        .map(ResourceID::fromResource)
                                        .collect(Collectors.toSet()))
                        .withPrimaryToSecondaryMapper((SandboxPool pool) -> Set.of())
                        .withInformerListLimit(ServerLists.INFORMER_PAGE)
                        .build(),
                context);
    }
}
