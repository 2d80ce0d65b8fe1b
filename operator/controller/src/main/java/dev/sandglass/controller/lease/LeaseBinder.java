package dev.sandglass.controller.lease;

import static dev.sandglass.controller.kube.Caches.sibling;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.SharedCache;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pool.Member;
import dev.sandglass.controller.pool.PoolCache;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Hands members to leases. It runs in the lease's own reconcile, so leases are served side by side and before refills. */
public final class LeaseBinder {
    private final Caches caches;
    private final PoolCache pools;
    private final SharedCache.Index<Pod> membersByLease;

    /** The latest of each pool. A new one for each lease would read all the pool's members and leases each time. */
    private final Map<ResourceID, LeaseMatcher> matchers = new ConcurrentHashMap<>();

    /** What a lease gets. */
    public sealed interface Outcome {}

    /** The pod belongs to the lease. */
    public record Served(PodView pod) implements Outcome {}

    /**
     * The lease is reconciled again when there is a member for it, or another reason to wait.
     *
     * @param ticket its status must keep this, or the write would move it to the back of its second
     * @param claimFailed whether the lease must try again by itself
     */
    public record Waiting(Verdict verdict, long ticket, boolean claimFailed) implements Outcome {}

    public LeaseBinder(Caches caches, PoolCache pools) {
        this.caches = caches;
        this.pools = pools;
        membersByLease = caches.members.index(
                pod -> Member.leaseOf(pod).map(OwnerReference::getName).orElse(null));
        pools.onChange(this::wakeLeases);
    }

    /** The pod that was claimed for the lease, whether or not its status says so yet. The pool deletes any second one. */
    public Optional<PodView> memberOf(Sandbox lease) {
        return membersByLease
                .referringTo(ResourceID.fromResource(lease))
                .map(PodView::new)
                .filter(pod -> pod.belongsTo(lease))
                .min(Comparator.comparing(PodView::createdAt).thenComparing(PodView::name));
    }

    /**
     * Claims a member, if it is the lease's turn.
     *
     * @throws KubernetesClientException that {@link Writes#isOutdated}, if the member or the pool has changed meanwhile
     */
    public Outcome serve(Sandbox lease) {
        ResourceID id = sibling(lease, PoolCache.poolOf(lease));
        LeaseMatcher matcher = matchers.get(id);
        if (matcher == null || !stillHolds(matcher, lease)) {
            matcher = pools.getListed(id).map(LeaseMatcher::new).orElse(null);
            if (matcher == null) {
                return waiting(lease, noPool(id));
            }
            matchers.put(id, matcher);
        }
        Member offer = matcher.offerTo(lease).orElse(null);
        if (offer == null) {
            Verdict verdict = matcher.explain(lease);
            return memberOf(lease).<Outcome>map(Served::new).orElseGet(() -> waiting(lease, verdict));
        }
        // A lease that follows an edit gets no old member.
        pools.fetchEditsBefore(lease, id);
        return pools.isOutdated(matcher.state()) ? serve(lease) : claim(offer, lease);
    }

    private boolean stillHolds(LeaseMatcher matcher, Sandbox lease) {
        if (pools.isOutdated(matcher.state()) || memberOf(lease).isPresent()) {
            return false;
        }
        // If a place has come free since, that change wakes the lease whose turn it is.
        if (matcher.queues(lease)) {
            return true;
        }
        if (matcher.offerTo(lease).isEmpty()) {
            matcher.extendTo(
                    pools.leasesOf(matcher.state().id())
                            .filter(other -> memberOf(other).isEmpty()),
                    pools::isUnchanged);
        }
        return matcher.offerTo(lease).filter(pools::isUnchanged).isPresent();
    }

    // The write is locked to the version of the pod, so of two claims on one member only one succeeds.
    private Outcome claim(Member member, Sandbox lease) {
        try {
            Pod claimed = Writes.patchMetadata(caches.client, member.pod().pod(), member.claimFor(lease));
            return new Served(new PodView(caches.members.remember(claimed)));
        } catch (KubernetesClientException e) {
            if (Writes.isOutdated(e)) {
                throw e;
            }
            Verdict refused = Reason.POD_REFUSED.because("The claim on the member "
                    + member.pod().name() + " failed: " + Writes.cause(e) + "; it will be tried again");
            return new Waiting(refused, LeaseMatcher.ticketOf(lease), true);
        }
    }

    /** Only those with something to do or to tell, since thousands may wait. */
    private void wakeLeases(ResourceID pool) {
        LeaseMatcher matcher = pools.get(pool).map(LeaseMatcher::new).orElse(null);
        // The first must come from serve, which lists the pool.
        matchers.computeIfPresent(pool, (id, last) -> matcher);
        pools.leasesOf(pool)
                .filter(lease -> matcher == null
                        ? !isTold(lease, noPool(pool))
                        : matcher.offerTo(lease).isPresent() || !isTold(lease, matcher.explain(lease)))
                .forEach(caches.sandboxes::reconcile);
    }

    // The message of passing trouble changes often, and is not worth a write to each lease.
    private static boolean isTold(Sandbox lease, Verdict verdict) {
        List<Condition> told = lease.readStatus().conditions();
        return verdict.stalls() ? Verdict.in(told).equals(Optional.of(verdict)) : Verdict.tells(told, verdict.reason());
    }

    private static Verdict noPool(ResourceID pool) {
        return Reason.WAITING_FOR_POOL.because(
                "There is no SandboxPool " + pool.getName() + " in this namespace; the Sandbox starts once there is");
    }

    private static Outcome waiting(Sandbox lease, Verdict verdict) {
        return new Waiting(verdict, LeaseMatcher.ticketOf(lease), false);
    }
}
