package dev.sandglass.controller.pool;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A pool's members, indexed so that no question about one lease needs a look at all of them. */
final class Roster {
    private final Map<String, Member> byUid = new LinkedHashMap<>();
    private final Map<String, NavigableSet<Member>> byLease = new HashMap<>();
    private final NavigableSet<Member> warm = new TreeSet<>(Member.OLDEST_FIRST);
    private final NavigableSet<Member> exited = new TreeSet<>(Member.OLDEST_FIRST);
    private int leased;

    @Nullable
    Member get(String uid) {
        return byUid.get(uid);
    }

    List<Member> all() {
        return List.copyOf(byUid.values());
    }

    boolean isEmpty() {
        return byUid.isEmpty();
    }

    int leased() {
        return leased;
    }

    Optional<Member> ownedBy(String leaseUid) {
        return Optional.ofNullable(byLease.get(leaseUid)).map(NavigableSet::first);
    }

    void put(Member member) {
        remove(member.uid());
        byUid.put(member.uid(), member);
        if (member.leaseUid() != null) {
            byLease.computeIfAbsent(member.leaseUid(), lease -> new TreeSet<>(Member.OLDEST_FIRST))
                    .add(member);
        }
        switch (member.state()) {
            case WARM -> warm.add(member);
            case EXITED -> exited.add(member);
            case LEASED -> leased++;
            default -> {}
        }
    }

    void remove(String uid) {
        Member old = byUid.remove(uid);
        if (old == null) {
            return;
        }
        withhold(old);
        if (old.leaseUid() != null) {
            byLease.computeIfPresent(
                    old.leaseUid(), (lease, owned) -> owned.remove(old) && owned.isEmpty() ? null : owned);
        }
        if (old.is(Member.State.LEASED)) {
            leased--;
        }
    }

    /**
     * The member that has been warm for longest. Failing that, one that was started while the lease waited and has
     * already ended: the lease then ends as it would have a moment later, with that exit code and those logs.
     */
    Optional<Member> nextFor(LeaseView lease) {
        if (!warm.isEmpty()) {
            return Optional.of(warm.first());
        }
        return exited.isEmpty() || exited.last().createdAt().isBefore(lease.createdAt())
                ? Optional.empty()
                : Optional.of(exited.last());
    }

    /** Keeps the member from {@link #nextFor} until it is put again. */
    void withhold(Member member) {
        warm.remove(member);
        exited.remove(member);
    }
}
