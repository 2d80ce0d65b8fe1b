package dev.sandglass.controller.lease;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.pool.Desired;
import dev.sandglass.controller.pool.Member;
import dev.sandglass.controller.pool.Member.State;
import dev.sandglass.controller.pool.PoolCache;
import dev.sandglass.controller.pool.PoolState;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Pairs a pool's waiting leases with its members, in order. A pair is only an offer: it counts once the lease has claimed
 * the member's pod. A claim takes one lease and its member out of the two orders, so the other pairs stay as they are,
 * and leases can claim side by side without meeting.
 */
public final class LeaseMatcher {
    private static final Comparator<Sandbox> IN_ORDER = Comparator.comparing(
                    (Sandbox lease) -> lease.getMetadata().getCreationTimestamp())
            .thenComparingLong(LeaseMatcher::ticketOf)
            .thenComparing(Sandbox::uid);

    private final PoolState state;
    private final Map<String, Member> offers = new HashMap<>();

    /** The leases at the front, for which the pool's size has room. */
    private final Set<String> admitted = new HashSet<>();

    /** What the leases have left, for those that come later. */
    private final Queue<Member> warm = new PriorityQueue<>(Member.OLDEST_FIRST);

    private long slots;

    LeaseMatcher(PoolState state) {
        this.state = state;
        if (state.desired() instanceof Desired.Valid desired && !state.waiting().isEmpty()) {
            slots = desired.size() - membersIn(State.LEASED).count();
            match();
        }
    }

    /** The UIDs of the members that a lease is about to claim. */
    public static Set<String> offeredMembers(PoolState state) {
        return new LeaseMatcher(state).offers.values().stream().map(Member::uid).collect(Collectors.toSet());
    }

    /** Orders the leases of one second. It is the version at which the lease was first told to wait. */
    static long ticketOf(Sandbox lease) {
        return Objects.requireNonNullElseGet(lease.readStatus().ticket(), () -> PoolCache.versionOf(lease));
    }

    PoolState state() {
        return state;
    }

    synchronized Optional<Member> offerTo(Sandbox lease) {
        return Optional.ofNullable(offers.get(lease.uid()));
    }

    /** Whether the pool has no room for the lease, and others already wait for room. */
    synchronized boolean queues(Sandbox lease) {
        return state.waiting().size() > admitted.size() && !admitted.contains(lease.uid());
    }

    /** Pairs later leases as a new matcher would, for as long as the next member is as it was. */
    synchronized void extendTo(Stream<Sandbox> waiting, Predicate<Member> isUnchanged) {
        if (warm.isEmpty() || admitted.size() >= slots) {
            return;
        }
        Queue<Sandbox> leases = heap(waiting.filter(lease -> !admitted.contains(lease.uid())), IN_ORDER);
        while (admitted.size() < slots && !leases.isEmpty() && !warm.isEmpty() && isUnchanged.test(warm.element())) {
            String lease = leases.remove().uid();
            admitted.add(lease);
            offers.put(lease, warm.remove());
        }
    }

    /** Why the lease has no offer. No message has its place in the queue, which would be a write at each step. */
    synchronized Verdict explain(Sandbox lease) {
        String subject = "The SandboxPool " + state.id().getName();
        if (state.desired() instanceof Desired.Invalid invalid) {
            return Reason.POOL_STALLED.because(
                    subject + " needs an edit: " + invalid.verdict().message());
        }
        if (!admitted.contains(lease.uid())) {
            return Reason.POOL_EXHAUSTED.because(subject + " has no free place; leases start in order of creation as"
                    + " others are deleted or finish, or when its size is raised");
        }
        return state.trouble()
                .map(cause -> (cause.stalls() ? Reason.POOL_STALLED : cause.reason())
                        .because(subject + " has no member ready: " + cause.message()))
                .orElse(Reason.STARTING.because(subject + " is starting a member"));
    }

    // Heaps, since only the front of each order matters.
    private void match() {
        Queue<Sandbox> leases = heap(state.waiting().stream(), IN_ORDER);
        membersIn(State.WARM).forEach(warm::add);
        Queue<Member> exited = heap(membersIn(State.EXITED), Member.OLDEST_FIRST.reversed());
        while (admitted.size() < slots && !leases.isEmpty()) {
            Sandbox lease = leases.remove();
            admitted.add(lease.uid());
            if (!warm.isEmpty()) {
                offers.put(lease.uid(), warm.remove());
            } else if (!exited.isEmpty() && wasStartedFor(exited.element(), lease)) {
                offers.put(lease.uid(), exited.remove());
            }
        }
    }

    /** A lease takes such a member even if it has ended, and ends as it would have a moment later, with the same logs. */
    private static boolean wasStartedFor(Member member, Sandbox lease) {
        return !member.createdAt().isBefore(Instant.parse(lease.getMetadata().getCreationTimestamp()));
    }

    private Stream<Member> membersIn(State wanted) {
        return state.members().stream().filter(member -> member.state() == wanted);
    }

    private static <T> Queue<T> heap(Stream<T> items, Comparator<T> order) {
        return items.collect(Collectors.toCollection(() -> new PriorityQueue<>(order)));
    }
}
