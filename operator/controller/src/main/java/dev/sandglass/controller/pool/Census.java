package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.SandboxPool;
import java.util.List;
import java.util.stream.Stream;

/**
 * A pool at one moment, as its ledger knows it.
 *
 * @param members all but those of the next two lists
 * @param offered those that a lease is about to claim
 * @param released those of a lease that was deleted, or has settled on another
 * @param waiting how many leases have neither a member nor an offer
 */
record Census(
        SandboxPool pool, Plan plan, List<Member> members, List<Member> offered, List<Member> released, int waiting) {
    List<Member> in(Member.State... states) {
        return members.stream().filter(member -> member.is(states)).toList();
    }

    /** How many places are taken. */
    int occupied() {
        return (int) everyone().filter(member -> !member.is(Member.State.SPENT)).count();
    }

    Stream<Member> everyone() {
        return Stream.of(members, offered, released).flatMap(List::stream);
    }
}
