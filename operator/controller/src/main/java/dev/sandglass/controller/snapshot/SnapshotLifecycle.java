package dev.sandglass.controller.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.CaptureOrder;
import dev.sandglass.api.snapshot.CaptureReport;
import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.snapshot.SnapshotSpec;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.pod.CpuNeeds;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.RecordedTemplate;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a snapshot, from its spec, its last status and what was observed. It calls nothing.
 *
 * <p>The order is written once and never changed, so the capture happens once whatever crashes.
 */
final class SnapshotLifecycle {
    private static final String TRY_AGAIN = "; " + SnapshotView.TRY_AGAIN;

    /**
     * What the cluster holds for a snapshot.
     *
     * @param source the Sandbox in the spec, until there is an order
     * @param pod that Sandbox's pod
     */
    record Observed(@Nullable Sandbox source, @Nullable PodView pod, Nodes nodes) {}

    /** What to report, and when to delete the snapshot. */
    record Decision(
            SnapshotStatus status,
            Verdict verdict,
            @Nullable Instant expiry) {}

    private final SandboxSnapshot snapshot;
    private final SnapshotStatus previous;
    private final Observed observed;
    private final Instant now;

    private @Nullable String nodeName;
    private @Nullable JsonNode podTemplate;
    private @Nullable Network network;
    private @Nullable String cpuFeatures;
    private @Nullable CaptureOrder order;
    private @Nullable Captured captured;

    private SnapshotLifecycle(SandboxSnapshot snapshot, Observed observed, Instant now) {
        this.snapshot = snapshot;
        this.previous = snapshot.readStatus();
        this.observed = observed;
        this.now = now;
        nodeName = previous.nodeName();
        podTemplate = previous.podTemplate();
        network = previous.network();
        cpuFeatures = previous.cpuFeatures();
        order = previous.order();
    }

    static Decision decide(SandboxSnapshot snapshot, Observed observed, Instant now) {
        return new SnapshotLifecycle(snapshot, observed, now).decide();
    }

    private Decision decide() {
        if (previous.phase() == SnapshotPhase.FAILED) {
            // The first release kept the cause in the conditions alone.
            return fail(
                    (previous.failure() == null ? Verdict.in(previous.conditions()) : Verdict.of(previous.failure()))
                            .orElse(Reason.CAPTURE_FAILED.because("The capture failed" + TRY_AGAIN)));
        }
        return snapshot.order().isPresent() ? ordered() : unordered();
    }

    private Decision unordered() {
        try {
            SnapshotSpec spec = snapshot.readSpec();
            String source = spec.sandbox();
            if (source == null) {
                throw new InvalidSpecException("spec.sandbox is missing; name the Sandbox to capture");
            }
            Lifetimes.limit("spec.ttl", spec.ttl());
            SnapshotType type = Objects.requireNonNullElse(spec.type(), SnapshotType.FILESYSTEM);
            return awaitSource("The Sandbox " + source, type, pauseMode(spec.clock(), type));
        } catch (InvalidValueException | InvalidSpecException e) {
            return fail(Verdict.ofRefusal(e));
        }
    }

    private @Nullable String pauseMode(SnapshotSpec.@Nullable CaptureClock clock, SnapshotType type) {
        if (clock == null) {
            return null;
        }
        if (clock.offset() != null || clock.start() != null) {
            throw new InvalidValueException("spec.clock " + SnapshotSpec.NO_CLOCK);
        }
        if (clock.pause() != null && type == SnapshotType.MEMORY) {
            throw new InvalidValueException("spec.clock " + SnapshotSpec.FILESYSTEM_ONLY);
        }
        return new ClockSpec(null, null, clock.pause())
                .parse(now)
                .map(options -> options.pause().text())
                .orElse(null);
    }

    private Decision awaitSource(String subject, SnapshotType type, @Nullable String pause) {
        Sandbox source = observed.source();
        if (source == null || source.isMarkedForDeletion()) {
            return pend(subject + " is not in this namespace; the capture begins once it is there and Ready");
        }
        SandboxStatus status = source.readStatus();
        boolean current = source.statusIsCurrent();
        if (current && (status.finishedAt() != null || status.phase() == Phase.STOPPED)) {
            String how = status.finishedAt() != null ? " has finished" : " is stopped";
            return fail(Reason.SOURCE_ENDED.because(
                    subject + how + ", so there is nothing to capture; once it runs" + TRY_AGAIN.replace(';', ',')));
        }
        PodView pod = observed.pod();
        if (!current
                || pod == null
                || !pod.uid().equals(status.podUid())
                || pod.isTerminating()
                || !isDue(source, pod)) {
            return pend(subject + " is not Ready; the capture begins once it is");
        }
        nodeName = pod.nodeName();
        podTemplate = RecordedTemplate.of(pod);
        network = RecordedTemplate.networkOf(pod);
        cpuFeatures = type == SnapshotType.MEMORY ? CpuNeeds.ofCapture(pod, observed.nodes()) : null;
        order = new CaptureOrder(pod.name(), pod.uid(), type, pause);
        return capturing();
    }

    /** A Sandbox that is stopping is not Ready, and its save is due as soon as nothing in it can change any more. */
    private boolean isDue(Sandbox source, PodView pod) {
        SandboxStatus status = source.readStatus();
        return snapshot.name().equals(status.saving())
                ? new SnapshotView(snapshot).belongsTo(source) && pod.hasReached(RunState.PAUSED)
                : status.condition(Conditions.READY).map(Condition::getStatus).equals(Optional.of("True"));
    }

    private Decision ordered() {
        captured = snapshot.report().map(CaptureReport::captured).orElse(null);
        Optional<NodeReport.Failure> failure = snapshot.report().map(CaptureReport::failure);
        if (captured != null) {
            return report(SnapshotPhase.READY, availability(captured, failure));
        }
        if (failure.isPresent()) {
            return fail(Verdict.of(failure.get(), Reason.CAPTURE_FAILED));
        }
        if (nodeIsGone()) {
            return fail(Reason.CAPTURE_FAILED.because(
                    "The node " + nodeName + " left the cluster during the capture" + TRY_AGAIN));
        }
        // Only the node knows whether it still needs the pod, so the loss of that is for it to report.
        return capturing();
    }

    private Verdict availability(Captured data, Optional<NodeReport.Failure> loss) {
        if (loss.isPresent()) {
            return Verdict.of(loss.get(), Reason.DATA_UNAVAILABLE);
        }
        if (nodeIsGone() && Captured.ON_NODE.equals(data.storage())) {
            return Reason.DATA_UNAVAILABLE.because("The data is on the node " + nodeName
                    + ", which has left the cluster; bring it back, or capture another snapshot");
        }
        return Reason.CAPTURED.because("The snapshot can be restored");
    }

    private boolean nodeIsGone() {
        return nodeName != null && observed.nodes().get(nodeName).isEmpty();
    }

    /** One that is refused has failed the snapshot, which then stays to tell of it. */
    private @Nullable Duration ttl() {
        try {
            return Lifetimes.limit("spec.ttl", snapshot.getSpec().path("ttl").asText(null));
        } catch (InvalidSpecException e) {
            return null;
        }
    }

    private Decision pend(String message) {
        return report(SnapshotPhase.PENDING, Reason.WAITING_FOR_SANDBOX.because(message));
    }

    private Decision capturing() {
        return report(
                SnapshotPhase.CAPTURING,
                Reason.CAPTURING.because("Waiting for the node " + nodeName + " to capture the sandbox"));
    }

    private Decision fail(Verdict verdict) {
        return report(SnapshotPhase.FAILED, verdict);
    }

    private Decision report(SnapshotPhase phase, Verdict verdict) {
        Renewal renewal = Lifetimes.renewal(snapshot, previous.renewal(), now);
        Instant expiry =
                Lifetimes.expiry(Lifetimes.instant(snapshot.getMetadata().getCreationTimestamp()), renewal, ttl());
        Optional<Captured> data = Optional.ofNullable(captured);
        return new Decision(
                new SnapshotStatus(
                        phase,
                        data.map(Captured::capturedAt).orElse(null),
                        data.map(Captured::guestTime).orElse(null),
                        data.map(Captured::storage).orElse(null),
                        nodeName,
                        data.map(Captured::sizeBytes).orElse(null),
                        data.map(Captured::digest).orElse(null),
                        data.map(Captured::engine).orElse(null),
                        cpuFeatures,
                        data.map(Captured::clock).orElse(null),
                        podTemplate,
                        network,
                        renewal,
                        Lifetimes.timestamp(expiry),
                        phase == SnapshotPhase.FAILED ? verdict.toCause() : null,
                        order,
                        previous.report(),
                        snapshot.generation(),
                        new Conditions(snapshot, verdict, now).toList()),
                verdict,
                expiry);
    }
}
