package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that this process knows of one pool, its pods and its leases. It calls nothing, so its lock is never held long.
 *
 * <p>It learns from the watches and from the answers to its own requests, and of two versions it keeps the later. So it
 * is never behind a write of this process. For those of an earlier leader it needs one list from the API server, and
 * it offers nothing before that.
 */
final class Ledger {
    /** A pod can come and go while a watch is broken, which then never tells of it. */
    static final Duration UNWATCHED_FOR = Duration.ofMinutes(1);

    private final ResourceID id;
    private final Ledgers.Listener listener;
    private final InstantSource clock;
    private final Allotment allotment;
    private final Tombstones tombstones;
    private final Set<String> deleted = new HashSet<>();
    private final Map<String, Instant> unwatchedSince = new LinkedHashMap<>();
    private final Map<String, Arrival> arrivals = new HashMap<>();
    private final Set<LeaseView> toWake = new LinkedHashSet<>();

    private @Nullable SandboxPool pool;
    private Plan plan = new Plan.Absent();
    private long listedAt = -1;
    private long latestLease = -1;
    private long poolReadAfter = -1;
    private @Nullable Refusal refusal;

    private record Arrival(Instant at, boolean foundWarm) {}

    Ledger(ResourceID id, Ledgers.Listener listener, InstantSource clock) {
        this.id = id;
        this.listener = listener;
        this.clock = clock;
        this.allotment = new Allotment(toWake::add);
        this.tombstones = new Tombstones(clock);
    }

    ResourceID id() {
        return id;
    }

    synchronized void saw(SandboxPool seen) {
        if (!tombstones.contains(seen.getMetadata().getUid())
                && (pool == null || Versions.of(seen) > Versions.of(pool))) {
            setPool(seen);
        }
    }

    synchronized void poolIsGone(String uid) {
        tombstones.add(uid);
        if (pool != null && pool.getMetadata().getUid().equals(uid)) {
            setPool(null);
        }
    }

    synchronized void watched(PodView pod) {
        unwatchedSince.remove(pod.uid());
        take(pod);
    }

    /** Takes a pod from the answer to a request. */
    synchronized void fetched(PodView pod) {
        if (!tombstones.contains(pod.uid())) {
            boolean known = allotment.roster().get(pod.uid()) != null;
            take(pod);
            if (!known && allotment.roster().get(pod.uid()) != null) {
                unwatchedSince.put(pod.uid(), clock.instant());
            }
        }
    }

    synchronized void podIsGone(String uid) {
        forget(uid);
        changed();
    }

    /** Notes that a deletion was accepted, which the watch may not show yet. */
    synchronized void deleted(Member member) {
        Member known = allotment.roster().get(member.uid());
        if (known != null && deleted.add(known.uid())) {
            allotment.put(judge(known));
            changed();
        }
    }

    /** Takes all of the pool's pods, as they were at that version. */
    synchronized void listed(List<PodView> pods, long version) {
        Set<String> uids = pods.stream().map(PodView::uid).collect(Collectors.toSet());
        // No offers until the whole list is in.
        listedAt = -1;
        allotment.roster().all().stream()
                .filter(member -> !uids.contains(member.uid()) && Versions.of(member.pod()) <= version)
                .forEach(member -> forget(member.uid()));
        pods.forEach(this::fetched);
        unwatchedSince.replaceAll((uid, since) -> clock.instant());
        listedAt = version;
        changed();
    }

    synchronized void saw(Sandbox sandbox, boolean valid) {
        LeaseView before = allotment.lease(sandbox.getMetadata().getUid()).orElse(null);
        LeaseView lease = LeaseView.of(sandbox, valid, before);
        if (!lease.equals(before)) {
            latestLease = Math.max(latestLease, lease.ticket());
            allotment.put(lease);
            match();
        }
        if (before == null) {
            // Its own watch is about to start a reconcile.
            toWake.remove(lease);
            if (!lease.wasReady()) {
                Instant at = isListed() ? clock.instant() : lease.createdAt();
                arrivals.put(lease.uid(), new Arrival(at, hasOffer(lease.uid())));
            }
        } else if (before.wanting()) {
            // A status from a lost answer, or from the last leader, may name a reason or a member that has gone since.
            toWake.add(lease);
        }
        Arrival arrival = lease.wasReady() ? arrivals.remove(lease.uid()) : null;
        if (arrival != null && isListed()) {
            listener.served(id, Duration.between(arrival.at(), clock.instant()), arrival.foundWarm());
        }
        changed();
    }

    synchronized void leaseIsGone(String uid) {
        tombstones.add(uid);
        arrivals.remove(uid);
        allotment.lease(uid).ifPresent(allotment::remove);
        changed();
    }

    synchronized boolean isEmpty() {
        return pool == null && allotment.isEmpty();
    }

    synchronized boolean isListed() {
        return listedAt >= 0;
    }

    /** When a pod that no watch has shown calls for another list. */
    synchronized Optional<Instant> nextList() {
        return unwatchedSince.values().stream().findFirst().map(since -> since.plus(UNWATCHED_FOR));
    }

    synchronized Optional<SandboxPool> pool() {
        return Optional.ofNullable(pool);
    }

    synchronized Plan plan() {
        return plan;
    }

    synchronized Optional<PodView> memberOf(String leaseUid) {
        return allotment.roster().ownedBy(leaseUid).map(Member::pod);
    }

    synchronized Optional<Long> ticketOf(String leaseUid) {
        return allotment.lease(leaseUid).map(LeaseView::ticket);
    }

    /** The highest ticket so far. */
    synchronized long latestLease() {
        return latestLease;
    }

    /** One read of the pool does for all leases that had come by then, which spares a burst most of its reads. */
    synchronized void poolWasReadAfter(long ticket) {
        poolReadAfter = Math.max(poolReadAfter, ticket);
    }

    synchronized boolean isNewerThanPool(String leaseUid) {
        return ticketOf(leaseUid).filter(ticket -> ticket > poolReadAfter).isPresent();
    }

    synchronized boolean hasOffer(String leaseUid) {
        return allotment.offerTo(leaseUid).isPresent();
    }

    synchronized Optional<Member> accept(String leaseUid) {
        return allotment.accept(leaseUid);
    }

    /** Why the lease has no member. */
    synchronized Verdict explain(String leaseUid) {
        boolean beyondSize = allotment
                .lease(leaseUid)
                .filter(allotment.queue()::isBeyondSize)
                .isPresent();
        return WaitReasons.explain(id.getName(), plan, beyondSize, trouble());
    }

    /** Empty if there is no pool. */
    synchronized Optional<Census> census() {
        if (pool == null || plan instanceof Plan.Absent) {
            return Optional.empty();
        }
        List<Member> members = new ArrayList<>();
        List<Member> offered = new ArrayList<>();
        List<Member> released = new ArrayList<>();
        for (Member member : allotment.roster().all()) {
            boolean promised = allotment.isOffered(member) && !member.is(Member.State.OUTDATED);
            (promised ? offered : isReleased(member) ? released : members).add(member);
        }
        return Optional.of(new Census(
                pool, plan, members, offered, released, allotment.queue().size()));
    }

    synchronized @Nullable Refusal refusal() {
        return refusal;
    }

    synchronized void refusal(@Nullable Refusal latest) {
        refusal = latest;
    }

    // A lease that is merely unknown may be one that the watch has yet to show. Its pod is the garbage collector's.
    private boolean isReleased(Member member) {
        return !member.pod().isTerminating()
                && !deleted.contains(member.uid())
                && (tombstones.contains(member.leaseUid())
                        || allotment
                                .lease(member.leaseUid())
                                .filter(lease -> lease.disowns(member))
                                .isPresent());
    }

    private void setPool(@Nullable SandboxPool next) {
        boolean edited = !specOf(pool).equals(specOf(next));
        Optional<Reason> troubleBefore = trouble().map(Verdict::reason);
        plan = edited ? Plan.of(next, clock.instant()) : plan;
        pool = next;
        if (edited) {
            allotment.rejudge(this::judge);
        } else if (!troubleBefore.equals(trouble().map(Verdict::reason))) {
            toWake.addAll(allotment.queue().admitted());
        }
        changed();
        listener.poolIs(id, next);
    }

    private static List<?> specOf(@Nullable SandboxPool pool) {
        return pool == null || pool.isMarkedForDeletion()
                ? List.of()
                : List.of(pool.getMetadata().getUid(), pool.getMetadata().getGeneration());
    }

    private Optional<Verdict> trouble() {
        return pool().filter(known -> known.readStatus().observedGeneration()
                        == known.getMetadata().getGeneration())
                .flatMap(known -> Verdict.in(known.readStatus().conditions(), Conditions.DEGRADED));
    }

    private void take(PodView pod) {
        Member known = allotment.roster().get(pod.uid());
        // An unknown pod that is older than the list had gone by then.
        if (Versions.of(pod) > (known == null ? listedAt : Versions.of(known.pod()))) {
            Member.of(pod, plan, deleted.contains(pod.uid())).ifPresentOrElse(allotment::put, () -> forget(pod.uid()));
            changed();
        }
    }

    private Member judge(Member member) {
        return Member.of(member.pod(), plan, deleted.contains(member.uid())).orElseThrow();
    }

    private void forget(String podUid) {
        tombstones.add(podUid);
        deleted.remove(podUid);
        unwatchedSince.remove(podUid);
        allotment.remove(podUid);
    }

    private void match() {
        if (isListed() && plan instanceof Plan.Valid valid) {
            allotment.match(valid.size());
        }
    }

    private void changed() {
        match();
        toWake.forEach(lease -> listener.wakeLease(lease.id()));
        toWake.clear();
        if (pool != null) {
            listener.wakePool(id);
        }
    }
}
