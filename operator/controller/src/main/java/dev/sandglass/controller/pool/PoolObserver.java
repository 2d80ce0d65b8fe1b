package dev.sandglass.controller.pool;

import static dev.sandglass.controller.kube.Caches.sibling;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.PrimaryCache;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.network.InternetPolicy;
import dev.sandglass.controller.snapshot.SnapshotView;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers what concerns one pool, and asks for its reconcile when any of that changes. */
public final class PoolObserver {
    private final Caches caches;
    private final Function<PoolState, Set<String>> offers;

    /** The function finds the UIDs of the members that a lease is about to claim. */
    public PoolObserver(Caches caches, PoolCache cache, Function<PoolState, Set<String>> offers) {
        this.caches = caches;
        this.offers = offers;
        PrimaryCache<SandboxPool> pools = caches.pools;
        var bySnapshot = pools.index(pool -> SnapshotView.namedBy(pool.getSpec()));
        cache.onChange(pools::reconcile);
        caches.snapshots.onChange(snapshot ->
                bySnapshot.referringTo(ResourceID.fromResource(snapshot)).forEach(pools::reconcile));
        caches.onWarning(id ->
                caches.members.get(id).ifPresent(pod -> pools.reconcile(sibling(pod, Member.poolOf(pod)))));
        caches.policies.onChange(policy -> caches.members
                .list()
                .filter(pod -> InternetPolicy.selects(policy, pod))
                .forEach(pod -> pools.reconcile(sibling(pod, Member.poolOf(pod)))));
        caches.nodes.onChange(node ->
                pools.list().filter(pool -> pool.readStatus().starting() > 0).forEach(pools::reconcile));
    }

    Observed observe(PoolState state, @Nullable Refusal refusal) {
        SnapshotView snapshot = caches.snapshots
                .get(sibling(state.pool(), SnapshotView.namedBy(state.pool().getSpec())))
                .map(cached -> new SnapshotView(WholeObjects.of(caches.client, cached)))
                .orElse(null);
        Set<String> released = state.members().stream()
                .filter(member -> member.isReleased(caches.sandboxes::get))
                .map(Member::uid)
                .collect(Collectors.toSet());
        return new Observed(
                state, offers.apply(state), released, snapshot, caches.nodes.nodes(), caches::contextOf, refusal);
    }
}
