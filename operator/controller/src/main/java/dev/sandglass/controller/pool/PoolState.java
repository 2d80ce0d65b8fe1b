package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.status.Verdict;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Optional;

/**
 * A pool at one moment, as the caches show it.
 *
 * @param waiting the leases that would take a member now and have none, in no order
 */
public record PoolState(SandboxPool pool, Desired desired, List<Member> members, List<Sandbox> waiting) {
    public ResourceID id() {
        return ResourceID.fromResource(pool);
    }

    /** What keeps members from starting, if the status has found anything since the last edit. */
    public Optional<Verdict> trouble() {
        return Optional.ofNullable(PoolStatuses.of(pool).trouble())
                .filter(any -> pool.statusIsCurrent())
                .flatMap(trouble -> Verdict.of(trouble.cause()));
    }

    /** Each look at a pool reads all its members and waiting leases, so a large one gets this many times fewer looks, and larger batches. */
    int bulk() {
        return Math.max(1, (members.size() + waiting.size()) / 1000);
    }

    /** How many members count toward the size. */
    int occupied() {
        return (int) members.stream()
                .filter(member -> !member.is(Member.State.SPENT))
                .count();
    }

    boolean hasSpecOf(SandboxPool other) {
        return pool.uid().equals(other.uid()) && pool.generation() == other.generation();
    }
}
