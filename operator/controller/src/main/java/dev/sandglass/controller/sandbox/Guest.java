package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Restored;
import dev.sandglass.api.spec.Network;
import dev.sandglass.controller.pod.Jumps;
import dev.sandglass.controller.pod.PodClock;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.RecordedTemplate;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the status shows of a Sandbox's pod. It stays after a finished Sandbox's pod has gone.
 *
 * @param clockSummary null until the node has reported
 * @param clockMismatch whether the node has applied another clock or network than the start asked for
 */
record Guest(
        Phase phase,
        @Nullable String podName,
        @Nullable String podIP,
        @Nullable String nodeName,
        @Nullable String restoring,
        @Nullable Restored restored,
        @Nullable AppliedClock clock,
        @Nullable String clockSummary,
        boolean clockMismatch) {
    static final Guest NONE = new Guest(Phase.PENDING, null, null, null, null, null, null, null, false);
    static final Verdict MISMATCH = Reason.CLOCK_MISMATCH.because("The node applied another clock or network than"
            + " the spec's; stop whatever changes the pod's sandglass.dev annotations, then delete the pod");

    /** Without a request, the spec no longer tells what this start asked for, and the last finding stands. */
    Guest following(PodView pod, boolean thawing, @Nullable RuntimeRequest asked) {
        NodeReport report = pod.report().orElse(null);
        AppliedClock applied = report == null ? clock : report.clock();
        String summary = report == null ? clockSummary : AppliedClock.summary(applied);
        Phase started = report != null && report.paused() ? Phase.PAUSED : Phase.RUNNING;
        return new Guest(
                pod.isPending() || summary == null || thawing ? Phase.PENDING : started,
                pod.name(),
                pod.status().getPodIP(),
                pod.nodeName(),
                pod.isReadingSnapshot() ? pod.restoreFrom() : null,
                restored == null ? Jumps.of(pod).orElse(null) : restored,
                applied,
                summary,
                summary != null && (asked == null ? clockMismatch : !fulfils(pod, applied, asked)));
    }

    /** Shows nothing of a guest that no longer runs, but still names its pod. */
    Guest lost() {
        return new Guest(Phase.PENDING, podName, null, nodeName, restoring, null, null, null, false);
    }

    Optional<Verdict> clockProblem() {
        return clockSummary == null
                ? Optional.of(Reason.WAITING_FOR_CLOCK.because("The node has not reported the sandbox's clock"))
                : Optional.of(MISMATCH).filter(any -> clockMismatch);
    }

    private static boolean fulfils(PodView pod, @Nullable AppliedClock applied, RuntimeRequest asked) {
        boolean exposed = asked.loopbackOnly() && RecordedTemplate.networkOf(pod) != Network.NONE;
        // Only options that act at a start are the start's. Any other may have been added, or removed, since.
        ClockOptions options = asked.clock().options();
        boolean hasOthers = !new PodClock(pod).annotations().isEmpty();
        // The first release's hook never gains a clock, which is right once the edit that asked for one is undone.
        boolean needsNone = applied == null
                && asked.clock().fixedPart().equals(ClockRequest.NONE)
                && asked.clock().effectiveSteering().equals(Steering.NONE);
        return !exposed
                && (needsNone
                        || AppliedClock.matches(
                                applied, options == null && hasOthers ? ClockOptions.DEFAULTS : options));
    }
}
