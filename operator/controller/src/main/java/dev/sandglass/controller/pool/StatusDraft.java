package dev.sandglass.controller.pool;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.PoolStatus.Backoff;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A pool's next status, and the only place where its conditions are made. */
final class StatusDraft {
    private final Census census;
    private final PoolStatus previous;
    private final Instant now;

    private int warm;
    private int starting;
    private @Nullable String revision;
    private @Nullable AppliedClock clock;
    private @Nullable String clockSummary;
    private @Nullable Backoff backoff;

    StatusDraft(Census census, Instant now) {
        this.census = census;
        this.previous = census.pool().readStatus();
        this.now = now;
        revision = previous.revision();
        clock = previous.clock();
        clockSummary = previous.clockSummary();
        backoff = previous.backoff();
    }

    /** Without this the pool has no member to offer, as when its spec is not valid. */
    void follow(Plan.Valid plan, int warm, int starting, @Nullable Backoff backoff) {
        this.warm = warm;
        this.starting = starting;
        this.backoff = backoff;
        if (!plan.blueprint().revision().equals(revision)) {
            revision = plan.blueprint().revision();
            clock = null;
            clockSummary = null;
        }
        census.everyone()
                .filter(member -> member.is(Member.State.WARM, Member.State.LEASED, Member.State.SPENT)
                        && member.isMadeFrom(plan))
                .max(Member.OLDEST_FIRST)
                .flatMap(member -> member.pod().report())
                .ifPresent(report -> {
                    clock = report.clock() == null ? null : report.clock().settings();
                    clockSummary = AppliedClock.summary(clock);
                });
    }

    /** Whether a member of this revision has ever been fit to lease. */
    boolean hasReport() {
        return clockSummary != null;
    }

    PoolStatus toStatus(Verdict verdict, @Nullable Verdict trouble) {
        ObjectMeta metadata = census.pool().getMetadata();
        Conditions conditions = new Conditions(previous.conditions(), metadata.getGeneration(), now).summarize(verdict);
        if (trouble == null) {
            conditions.set(Conditions.DEGRADED, false, "NotDegraded", "");
        } else {
            conditions.set(Conditions.DEGRADED, true, trouble.reason().text(), trouble.message());
        }
        return new PoolStatus(
                warm,
                starting,
                census.in(Member.State.LEASED).size() + (long) census.offered().size(),
                census.waiting(),
                Names.POOL_LABEL + "=" + metadata.getName() + ",!" + Names.SANDBOX_LABEL,
                revision,
                clock,
                clockSummary,
                backoff,
                metadata.getGeneration(),
                conditions.toList());
    }
}
