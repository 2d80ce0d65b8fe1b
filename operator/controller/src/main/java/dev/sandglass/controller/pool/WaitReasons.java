package dev.sandglass.controller.pool;

import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.util.Optional;

/** What a lease without a member is told. No message has its place in the queue, which would be a write at each step. */
final class WaitReasons {
    private WaitReasons() {}

    static Verdict explain(String pool, Plan plan, boolean beyondSize, Optional<Verdict> trouble) {
        String subject = "The SandboxPool " + pool;
        if (plan instanceof Plan.Absent) {
            return Reason.WAITING_FOR_POOL.because(
                    "There is no SandboxPool " + pool + " in this namespace; the Sandbox starts once there is");
        }
        if (plan instanceof Plan.Invalid invalid) {
            return Reason.POOL_STALLED.because(
                    subject + " needs an edit: " + invalid.verdict().message());
        }
        if (beyondSize) {
            return Reason.POOL_EXHAUSTED.because(subject + " has no free place; leases start in order of creation as"
                    + " others are deleted or finish, or when its size is raised");
        }
        return trouble.map(
                        cause -> (cause.reason().kind() == Reason.Kind.STALLED ? Reason.POOL_STALLED : cause.reason())
                                .because(subject + " has no member ready: " + cause.message()))
                .orElse(Reason.STARTING.because(subject + " is starting a member"));
    }
}
