package dev.sandglass.controller.pool;

import static dev.sandglass.controller.kube.Caches.sibling;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.SharedCache;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pool, its members and its leases from the shared caches. Those are never behind a write of this process. They
 * may be behind the last leader's writes and a user's edit, so it also fetches these where it matters.
 */
public final class PoolCache {
    /** Lets a hand-over finish before its refill starts, and makes one status write of a burst of them. */
    public static final Duration DELAY = Duration.ofMillis(50);

    private final Caches caches;
    private final InstantSource clock;
    private final Executor delayed;
    private final SharedCache.Index<Pod> membersByPool;
    private final SharedCache.Index<Sandbox> leasesByPool;

    /** Judging a member parses its node's report, which a burst of leases cannot afford for each member each time. */
    private final Map<ResourceID, PoolState> lastStates = new ConcurrentHashMap<>();

    /** For each pool that has been listed, the version of the latest lease before the latest read of the pool. */
    private final Map<ResourceID, Long> readAfter = new ConcurrentHashMap<>();

    /**
     * @param isValid a lease whose spec is not valid holds up nobody
     * @param delayed runs each task after {@link #DELAY}
     */
    public PoolCache(Caches caches, Predicate<Sandbox> isValid, InstantSource clock, Executor delayed) {
        this.caches = caches;
        this.clock = clock;
        this.delayed = delayed;
        membersByPool = caches.members.index(Member::poolOf);
        leasesByPool = caches.sandboxes.index(
                lease -> !poolOf(lease).isEmpty() && wantsMember(lease) && isValid.test(lease) ? poolOf(lease) : null);
        caches.pools.onChange(pool -> {
            if (caches.pools.hasGone(pool)) {
                lastStates.remove(ResourceID.fromResource(pool));
                readAfter.remove(ResourceID.fromResource(pool));
            }
        });
    }

    /** Empty for a Sandbox that is no lease. */
    public static String poolOf(Sandbox sandbox) {
        return Specs.text(sandbox.getSpec(), "/from/pool");
    }

    /** Tells of a change to a pool, a member or a lease, once for all that come within the delay. */
    public void onChange(Consumer<ResourceID> listener) {
        Set<ResourceID> pending = ConcurrentHashMap.newKeySet();
        Consumer<ResourceID> changed = pool -> {
            if (!pool.getName().isEmpty() && pending.add(pool)) {
                PoolState last = lastStates.get(pool);
                after(last == null ? 1 : last.bulk(), () -> {
                    pending.remove(pool);
                    listener.accept(pool);
                });
            }
        };
        caches.pools.onChange(pool -> changed.accept(ResourceID.fromResource(pool)));
        caches.members.onChange(pod -> changed.accept(sibling(pod, Member.poolOf(pod))));
        caches.sandboxes.onChange(lease -> changed.accept(sibling(lease, poolOf(lease))));
    }

    /** Empty if there is no such pool, or it is being deleted. */
    public Optional<PoolState> get(ResourceID id) {
        return Optional.ofNullable(lastStates.compute(
                id, (key, last) -> pool(id).map(pool -> read(pool, last)).orElse(null)));
    }

    /** The same, to act on. A new leader first lists the pool, or it might exceed the size or serve out of order. */
    public Optional<PoolState> getListed(ResourceID id) {
        if (!isListed(id) && pool(id).isPresent()) {
            // Callers that meet share one list.
            synchronized (this) {
                if (!isListed(id)) {
                    fetchPool(id);
                    fetchMembers(id);
                    readAfter.putIfAbsent(id, -1L);
                }
            }
        }
        return get(id);
    }

    /** The leases that have no member in their status and want one, whether or not the pool exists. */
    public Stream<Sandbox> leasesOf(ResourceID pool) {
        return leasesByPool.referringTo(pool);
    }

    /**
     * Makes sure that the cache has every edit of the pool that came before the lease, since the pools' watch may be behind
     * that of the leases. One read does for all leases that wait, which spares a burst most of its reads.
     */
    public void fetchEditsBefore(Sandbox lease, ResourceID pool) {
        if (versionOf(lease) > readAfter.getOrDefault(pool, -1L)) {
            long latest = leasesOf(pool).mapToLong(PoolCache::versionOf).reduce(-1, Math::max);
            fetchPool(pool);
            readAfter.computeIfPresent(pool, (id, before) -> Math.max(before, latest));
        }
    }

    /** Whether the cache still has its pod as it was judged. */
    public boolean isUnchanged(Member member) {
        Pod judged = member.pod().pod();
        return caches.members
                .get(ResourceID.fromResource(judged))
                .filter(pod -> pod.getMetadata()
                        .getResourceVersion()
                        .equals(judged.getMetadata().getResourceVersion()))
                .isPresent();
    }

    /** Whether the cache has learnt of an edit or the deletion of the pool since. */
    public boolean isOutdated(PoolState state) {
        return pool(state.id()).filter(state::hasSpecOf).isEmpty();
    }

    /** It grows with each write of a Sandbox. The SDK's caches rely on that too. */
    public static long versionOf(Sandbox lease) {
        return Long.parseLong(lease.getMetadata().getResourceVersion());
    }

    boolean isListed(ResourceID id) {
        return readAfter.containsKey(id);
    }

    void fetchMembers(ResourceID pool) {
        String path = Writes.pathOf(Pod.class, pool.getNamespace().orElseThrow());
        Map<String, String> query = Map.of("labelSelector", Names.POOL_LABEL + "=" + pool.getName());
        ServerLists.get(caches.client, path, query, new TypeReference<PodList>() {})
                .getItems()
                .forEach(caches.members::remember);
    }

    private void after(int delays, Runnable task) {
        delayed.execute(delays == 1 ? task : () -> after(delays - 1, task));
    }

    // A cache cannot be told of a deletion, so the reconcile ends here and the watch starts the next.
    private void fetchPool(ResourceID id) {
        caches.pools.remember(
                caches.fetch(SandboxPool.class, id).orElseThrow(() -> Writes.gone("SandboxPool " + id.getName())));
    }

    private Optional<SandboxPool> pool(ResourceID id) {
        return caches.pools.get(id).filter(pool -> !pool.isMarkedForDeletion());
    }

    private PoolState read(SandboxPool pool, @Nullable PoolState last) {
        ResourceID id = ResourceID.fromResource(pool);
        Desired desired = last != null && last.hasSpecOf(pool) ? last.desired() : Desired.of(pool, clock.instant());
        IdentityHashMap<Pod, Member> judged = new IdentityHashMap<>();
        if (last != null && last.hasSpecOf(pool)) {
            last.members().forEach(member -> judged.put(member.pod().pod(), member));
        }
        // Leases first: a claim comes before its status, so a lease that is being served shows in one of the two.
        List<Sandbox> waiting = leasesOf(id).collect(Collectors.toCollection(ArrayList::new));
        List<Member> members = membersByPool
                .referringTo(id)
                .map(pod -> judged.computeIfAbsent(
                        pod, any -> Member.of(new PodView(pod), desired).orElse(null)))
                .filter(Objects::nonNull)
                .toList();
        Set<String> served = members.stream().map(Member::leaseUid).collect(Collectors.toSet());
        waiting.removeIf(lease -> served.contains(lease.uid()));
        return new PoolState(pool, desired, members, waiting);
    }

    private static boolean wantsMember(Sandbox lease) {
        SandboxStatus status = lease.readStatus();
        return status.podUid() == null && status.finishedAt() == null && !lease.isMarkedForDeletion();
    }
}
