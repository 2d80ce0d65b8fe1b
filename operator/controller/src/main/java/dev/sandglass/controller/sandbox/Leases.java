package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.PodSource;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pool.PoolCache;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What is different about a Sandbox that takes its pod from a pool. */
public final class Leases {
    static final String RUN_AGAIN = "; a lease has one member for life, so create another lease";

    private static final Pattern POOL_NAME = Pattern.compile("[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?");

    private Leases() {}

    /**
     * A plan that makes no pod and that no edit changes.
     *
     * @throws InvalidSpecException if the spec asks what only the pool can decide
     */
    static PodPlan check(SandboxSpec spec, String pool, Instant now) {
        refuseIf(
                !POOL_NAME.matcher(pool).matches(),
                "spec.from.pool \"" + pool
                        + "\" cannot name a SandboxPool; see kubectl get sbxpool for those there are");
        refuseIf(spec.image() != null || spec.podTemplate() != null, "spec " + PodSource.ONE_SOURCE_MESSAGE);
        ClockSpec clock = spec.clock();
        refuseIf(
                clock != null && (clock.timeZone() != null || clock.onRestore() != null),
                "spec.clock " + SandboxSpec.LEASE_CLOCK);
        refuseIf(
                Stream.of(
                                spec.command(),
                                spec.env(),
                                spec.resources(),
                                spec.nodeSelector(),
                                spec.tolerations(),
                                spec.network())
                        .anyMatch(Objects::nonNull),
                "spec: " + SandboxSpec.LEASE_TEMPLATE);
        refuseIf(spec.volumeClaimTemplates() != null, "spec.volumeClaimTemplates " + SandboxSpec.LEASE_CLAIMS);
        refuseIf(spec.state() == State.STOPPED, "spec.state " + SandboxSpec.LEASE_STOPPED);
        return new PodPlan(
                spec,
                new RuntimeRequest(clock == null ? ClockRequest.NONE : clock.check(now), false),
                "lease",
                "lease");
    }

    public static boolean isValid(Sandbox lease, Instant now) {
        return Desired.of(lease, now) instanceof Desired.Valid;
    }

    /** Whether the pod's name must come from the pool. A lease's pod is not named after it. */
    static boolean hasNoPodName(Sandbox sandbox) {
        return isLease(sandbox) && sandbox.readStatus().podName() == null;
    }

    static boolean isLease(Sandbox sandbox) {
        return !PoolCache.poolOf(sandbox).isEmpty();
    }

    private static void refuseIf(boolean refused, String message) {
        if (refused) {
            throw new InvalidSpecException(message);
        }
    }
}
