package dev.sandglass.controller.pool;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.PoolStatus.Backoff;
import dev.sandglass.api.pool.PoolStatus.Trouble;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pool's next status, and the only place where its conditions are made. */
final class StatusDraft {
    private final Observed observed;
    private final PoolStatus previous;
    private final Instant now;

    private int warm;
    private int starting;
    private @Nullable String revision;
    private @Nullable AppliedClock clock;
    private @Nullable String clockSummary;
    private @Nullable Backoff backoff;

    StatusDraft(Observed observed, Instant now) {
        this.observed = observed;
        this.previous = previousOf(observed.state().pool());
        this.now = now;
        revision = previous.revision();
        clock = previous.clock();
        clockSummary = previous.clockSummary();
        backoff = previous.backoff();
    }

    /** The pool's status. The first release wrote {@code filled} and {@code trouble} only as conditions. */
    static PoolStatus previousOf(SandboxPool pool) {
        PoolStatus status = pool.readStatus();
        if (status.filled() != null) {
            return status;
        }
        boolean filled = Verdict.in(status.conditions()).filter(told -> told.reason() == Reason.FILLED).isPresent();
        Optional<Trouble> trouble = status.condition(Conditions.DEGRADED)
                .flatMap(degraded -> Verdict.in(List.of(degraded), Conditions.DEGRADED)
                        .map(told -> toTrouble(told, degraded.getLastTransitionTime())));
        return status.with(filled, trouble.orElse(null));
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
        observed.state().members().stream()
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
        ObjectMeta metadata = observed.state().pool().getMetadata();
        Conditions conditions = new Conditions(previous.conditions(), metadata.getGeneration(), now).summarize(verdict);
        if (trouble == null) {
            conditions.set(Conditions.DEGRADED, false, "NotDegraded", "");
        } else {
            conditions.set(Conditions.DEGRADED, true, trouble.reason().text(), trouble.message());
        }
        String since = previous.trouble() == null ? Conditions.timestamp(now) : previous.trouble().since();
        return new PoolStatus(
                warm,
                starting,
                observed.leased(),
                observed.waiting(),
                Names.POOL_LABEL + "=" + metadata.getName() + ",!" + Names.SANDBOX_LABEL,
                revision,
                clock,
                clockSummary,
                backoff,
                verdict.reason() == Reason.FILLED,
                trouble == null ? null : toTrouble(trouble, since),
                metadata.getGeneration(),
                conditions.toList());
    }

    private static Trouble toTrouble(Verdict verdict, String since) {
        boolean failure = verdict.reason() == Reason.MEMBER_FAILED || verdict.reason().kind() == Reason.Kind.STALLED;
        return new Trouble(since, verdict.reason().text(), verdict.message(), failure);
    }
}
