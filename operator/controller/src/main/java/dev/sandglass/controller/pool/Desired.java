package dev.sandglass.controller.pool;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.pool.Idle;
import dev.sandglass.api.pool.PoolSpec;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.Objects;

/** A pool's spec, checked once. */
public sealed interface Desired {
    /** The plan's revision also covers {@code idle}, since a member that was frozen has lost time for good. */
    record Valid(String poolUid, PodPlan plan, int size, int warm, RunState idle) implements Desired {}

    record Invalid(Verdict verdict) implements Desired {}

    static Desired of(SandboxPool pool, Instant now) {
        try {
            return check(pool.uid(), pool.readSpec(), now);
        } catch (InvalidValueException | InvalidSpecException e) {
            return new Invalid(Verdict.ofRefusal(e));
        }
    }

    private static Valid check(String uid, PoolSpec spec, Instant now) {
        Integer size = spec.size();
        if (size == null || size < 0 || size > PoolSpec.MAX_SIZE) {
            throw new InvalidSpecException("spec.size " + Objects.toString(size, "is missing, and")
                    + " must be from 0 to " + PoolSpec.MAX_SIZE + "; write the most members at once");
        }
        int warm = Objects.requireNonNullElse(spec.warm(), PoolSpec.DEFAULT_WARM);
        if (warm < 0) {
            throw new InvalidSpecException("spec.warm " + warm + " is negative; write 0 for no reserve");
        }
        if (warm > size) {
            throw new InvalidSpecException("spec.warm " + warm + " is above size " + size + PoolSpec.LOWER_WARM);
        }
        if (spec.from() != null && spec.fromSnapshot() == null) {
            throw new InvalidSpecException("spec.from " + PoolSpec.Baseline.MESSAGE);
        }
        PodPlan plan = PodPlan.of(spec, now);
        if (spec.idle() != Idle.FROZEN) {
            return new Valid(uid, plan, size, warm, RunState.RUNNING);
        }
        ClockOptions clock = plan.request().clock();
        if (clock != null && clock.wall() instanceof WallClock.Offset) {
            throw new InvalidSpecException("spec.idle " + PoolSpec.FROZEN_WITH_OFFSET);
        }
        // Without options the node would report no clock, and the status would not show the time that a member has
        // lost.
        RuntimeRequest request = new RuntimeRequest(
                Objects.requireNonNullElse(clock, new ClockOptions(new WallClock.Node(), PauseMode.FREEZE)),
                plan.request().loopbackOnly());
        PodPlan frozen = new PodPlan(spec, request, plan.revision() + "-frozen", plan.templateRevision());
        return new Valid(uid, frozen, size, warm, RunState.FROZEN);
    }
}
