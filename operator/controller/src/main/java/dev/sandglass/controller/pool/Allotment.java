package dev.sandglass.controller.pool;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Pairs leases with members, in order. A pair is only an offer: it counts once the lease has claimed the member's pod.
 *
 * <p>A claim is made under the lock of one version of the pod. Once it has been sent, the lease is offered no other
 * member until a later version shows that it has succeeded, or never will. So a lost answer costs no second member.
 */
final class Allotment {
    private final Roster roster = new Roster();
    private final LeaseQueue queue = new LeaseQueue();
    private final Map<String, LeaseView> leases = new LinkedHashMap<>();
    private final Map<String, Offer> offersByLease = new LinkedHashMap<>();
    private final Map<String, Offer> offersByMember = new HashMap<>();
    private final Consumer<LeaseView> wake;

    private static final class Offer {
        final String leaseUid;
        final String memberUid;
        boolean sent;

        Offer(String leaseUid, String memberUid) {
            this.leaseUid = leaseUid;
            this.memberUid = memberUid;
        }
    }

    /** Wakes each lease for which there is something new to do or to tell. */
    Allotment(Consumer<LeaseView> wake) {
        this.wake = wake;
    }

    /** Takes a later version of the pod, or the news that it is being deleted. */
    void put(Member member) {
        Member old = roster.get(member.uid());
        roster.put(member);
        changed(member.uid(), old);
        requeue(member.leaseUid());
    }

    void remove(String memberUid) {
        Member old = roster.get(memberUid);
        roster.remove(memberUid);
        changed(memberUid, old);
    }

    void put(LeaseView lease) {
        Optional.ofNullable(leases.put(lease.uid(), lease)).ifPresent(queue::remove);
        place(lease);
    }

    void remove(LeaseView lease) {
        leases.remove(lease.uid());
        queue.remove(lease);
        withdraw(offersByLease.get(lease.uid()));
    }

    /** Judges the same versions of the pods anew, after an edit of the pool. */
    void rejudge(UnaryOperator<Member> judge) {
        roster.all().forEach(member -> roster.put(judge.apply(member)));
        for (Offer offer : List.copyOf(offersByLease.values())) {
            if (offer.sent) {
                roster.withhold(Objects.requireNonNull(roster.get(offer.memberUid)));
            } else {
                withdraw(offer);
                requeue(offer.leaseUid);
            }
        }
        leases.values().stream().filter(LeaseView::wanting).forEach(wake);
    }

    /** Offers what there is to the front of the queue. */
    void match(int size) {
        while (places(size) > 0) {
            LeaseView next = queue.first().orElse(null);
            Member member = next == null ? null : roster.nextFor(next).orElse(null);
            if (next == null || member == null) {
                break;
            }
            Offer offer = new Offer(next.uid(), member.uid());
            offersByLease.put(next.uid(), offer);
            offersByMember.put(member.uid(), offer);
            roster.withhold(member);
            queue.remove(next);
            wake.accept(next);
        }
        queue.admit(places(size), wake);
    }

    /** Empty also if the pool was edited since the offer. The pool then deletes the member, which ends the offer. */
    Optional<Member> offerTo(String leaseUid) {
        return Optional.ofNullable(offersByLease.get(leaseUid))
                .map(offer -> roster.get(offer.memberUid))
                .filter(member -> member.is(Member.State.WARM, Member.State.EXITED));
    }

    /** The same, for a claim that is about to be sent. */
    Optional<Member> accept(String leaseUid) {
        Optional<Member> member = offerTo(leaseUid);
        member.map(offered -> offersByLease.get(leaseUid)).ifPresent(offer -> offer.sent = true);
        return member;
    }

    boolean isOffered(Member member) {
        return offersByMember.containsKey(member.uid());
    }

    Optional<LeaseView> lease(@Nullable String uid) {
        return Optional.ofNullable(leases.get(uid));
    }

    boolean isEmpty() {
        return leases.isEmpty() && roster.isEmpty();
    }

    /** To read from. */
    Roster roster() {
        return roster;
    }

    /** To read from. */
    LeaseQueue queue() {
        return queue;
    }

    private int places(int size) {
        return size - roster.leased() - offersByLease.size();
    }

    private void changed(String memberUid, @Nullable Member old) {
        Offer offer = offersByMember.get(memberUid);
        if (offer != null) {
            withdraw(offer);
            requeue(offer.leaseUid);
        }
        if (old != null) {
            requeue(old.leaseUid());
        }
    }

    private void requeue(@Nullable String leaseUid) {
        lease(leaseUid).filter(LeaseView::wanting).ifPresent(lease -> {
            queue.remove(lease);
            place(lease);
            wake.accept(lease);
        });
    }

    private void place(LeaseView lease) {
        if (!lease.wanting() || roster.ownedBy(lease.uid()).isPresent()) {
            withdraw(offersByLease.get(lease.uid()));
        } else if (!offersByLease.containsKey(lease.uid())) {
            queue.add(lease);
        }
    }

    private void withdraw(@Nullable Offer offer) {
        if (offer != null) {
            offersByLease.remove(offer.leaseUid);
            offersByMember.remove(offer.memberUid);
            Optional.ofNullable(roster.get(offer.memberUid)).ifPresent(roster::put);
        }
    }
}
