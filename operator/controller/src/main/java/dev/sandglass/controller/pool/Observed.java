package dev.sandglass.controller.pool;

import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.pod.PodContext;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster holds for a pool.
 *
 * @param offered the UIDs of the members that a lease is about to claim
 * @param released the UIDs of the members whose lease was deleted, or has settled on another
 * @param snapshot the one that the spec names
 */
record Observed(
        PoolState state,
        Set<String> offered,
        Set<String> released,
        @Nullable SnapshotView snapshot,
        Nodes nodes,
        Function<PodView, PodContext> context,
        @Nullable Refusal refusal) {
    /** The members in these states that are neither offered nor released. */
    Stream<Member> members(Member.State... states) {
        return state.members().stream()
                .filter(member ->
                        member.is(states) && !offered.contains(member.uid()) && !released.contains(member.uid()));
    }

    Stream<Member> releasedMembers() {
        return state.members().stream().filter(member -> released.contains(member.uid()));
    }

    int leased() {
        return (int) members(Member.State.LEASED).count() + offered.size();
    }

    /** How many leases have neither a member nor an offer. */
    int waiting() {
        return state.waiting().size() - offered.size();
    }
}
