package dev.sandglass.controller.pool;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.PoolStatus.Backoff;
import dev.sandglass.api.pool.PoolStatus.Trouble;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and makes a pool's status. Its conditions are output only: what must be remembered has a field. */
final class PoolStatuses {
    private PoolStatuses() {}

    /** The stored status. The first release wrote {@code filled} and {@code trouble} only as conditions. */
    static PoolStatus of(SandboxPool pool) {
        PoolStatus status = pool.readStatus();
        if (status.filled() != null) {
            return status;
        }
        boolean filled = Verdict.tells(status.conditions(), Reason.FILLED);
        Optional<Trouble> trouble = status.condition(Conditions.DEGRADED)
                .flatMap(degraded -> Verdict.in(List.of(degraded), Conditions.DEGRADED)
                        .map(told -> toTrouble(told, degraded.getLastTransitionTime())));
        return status.with(filled, trouble.orElse(null));
    }

    /** What the status says of the unleased members, and of the revision that they are made from. */
    record Reserve(
            int warm,
            int starting,
            @Nullable String revision,
            @Nullable AppliedClock clock,
            @Nullable String clockSummary,
            @Nullable Backoff backoff) {
        /** A pool whose spec is not valid has no member to offer. */
        static Reserve none(PoolStatus previous) {
            return new Reserve(
                    0, 0, previous.revision(), previous.clock(), previous.clockSummary(), previous.backoff());
        }

        /** The clock is the latest that a member of this revision, fit to lease, has reported. */
        static Reserve of(PoolState state, Desired.Valid desired, int warm, int starting, @Nullable Backoff backoff) {
            String revision = desired.plan().revision();
            NodeReport report = state.members().stream()
                    .filter(member -> member.is(Member.State.WARM, Member.State.LEASED, Member.State.SPENT)
                            && member.isMadeFrom(desired))
                    .max(Member.OLDEST_FIRST)
                    .flatMap(member -> member.pod().report())
                    .orElse(null);
            if (report != null) {
                AppliedClock clock =
                        report.clock() == null ? null : report.clock().settings();
                return new Reserve(warm, starting, revision, clock, AppliedClock.summary(clock), backoff);
            }
            PoolStatus stored = state.pool().readStatus();
            PoolStatus kept = revision.equals(stored.revision()) ? stored : PoolStatus.UNSEEN;
            return new Reserve(warm, starting, revision, kept.clock(), kept.clockSummary(), backoff);
        }
    }

    static PoolStatus next(
            Observed observed, Reserve reserve, Verdict verdict, @Nullable Verdict trouble, Instant now) {
        SandboxPool pool = observed.state().pool();
        Conditions conditions = new Conditions(pool, verdict, now);
        if (trouble == null) {
            conditions.set(Conditions.DEGRADED, false, "NotDegraded", "");
        } else {
            conditions.set(Conditions.DEGRADED, true, trouble.reason().text(), trouble.message());
        }
        Trouble before = of(pool).trouble();
        Renewal renewal = Lifetimes.renewal(pool, pool.readStatus().renewal(), now);
        Instant expiry = observed.state().desired() instanceof Desired.Valid valid
                ? Lifetimes.expiry(Lifetimes.instant(pool.getMetadata().getCreationTimestamp()), renewal, valid.ttl())
                : null;
        return new PoolStatus(
                reserve.warm,
                reserve.starting,
                observed.leased(),
                observed.waiting(),
                Names.POOL_LABEL + "=" + pool.name() + ",!" + Names.SANDBOX_LABEL,
                reserve.revision,
                reserve.clock,
                reserve.clockSummary,
                reserve.backoff,
                verdict.reason() == Reason.FILLED,
                trouble == null
                        ? null
                        : toTrouble(trouble, before == null ? Conditions.timestamp(now) : before.since()),
                renewal,
                Lifetimes.timestamp(expiry),
                pool.generation(),
                conditions.toList());
    }

    private static Trouble toTrouble(Verdict verdict, String since) {
        return new Trouble(since, verdict.toCause(), verdict.reason() == Reason.MEMBER_FAILED || verdict.stalls());
    }
}
