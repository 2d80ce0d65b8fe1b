package dev.sandglass.controller.pool;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.pool.Idle;
import dev.sandglass.api.pool.PoolSpec;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.network.Ports;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.Revisions;
import dev.sandglass.controller.status.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's spec, checked once. */
public sealed interface Desired {
    /** The plan's revision also covers {@code idle} and the rate, which decide what date a member has come to, and the ports. */
    record Valid(
            String poolUid,
            PodPlan plan,
            List<Port> ports,
            int size,
            int warm,
            RunState idle,
            @Nullable Duration ttl) implements Desired {}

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
        ClockSpec written = spec.clock();
        if (written != null
                && Stream.of(written.advance(), written.step(), written.stepTimeout(), written.reset())
                        .anyMatch(Objects::nonNull)) {
            throw new InvalidSpecException("spec.clock " + PoolSpec.STEERED_BY_LEASES);
        }
        PodPlan plan = PodPlan.of(spec, now);
        ClockRequest clock = plan.request().clock();
        boolean frozen = spec.idle() == Idle.FROZEN;
        List<Port> ports = Ports.check(spec.ports());
        String revision = plan.revision()
                + (frozen ? "-frozen" : "")
                + (clock.steering() == null ? "" : "-" + clock.steering().rate().text() + "x")
                + (clock.continues() ? "-continued" : "")
                + (ports.isEmpty() ? "" : "-" + Revisions.digest(Specs.write(ports)));
        // Without options the node would report no clock, and the status would not show the time that a member has
        // lost.
        RuntimeRequest request = new RuntimeRequest(
                frozen && clock.options() == null ? clock.with(ClockOptions.DEFAULTS) : clock,
                plan.request().loopbackOnly());
        PodPlan members = new PodPlan(spec, request, revision, plan.templateRevision());
        return new Valid(
                uid,
                members,
                ports,
                size,
                warm,
                frozen ? RunState.FROZEN : RunState.RUNNING,
                Lifetimes.limit("spec.ttl", spec.ttl()));
    }
}
