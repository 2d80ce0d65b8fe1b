package dev.sandglass.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sandglass.api.clock.AppliedClock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a node has applied to a pod's sandbox, and read back from it.
 *
 * @param sandboxId the container runtime's name for the sandbox
 * @param clock null without clock options
 * @param paused whether the sandbox really is
 * @param stateId the id of the {@link StateRequest} that the node has last acted on
 * @param problem why that state is not reached yet, while the node keeps trying; null once it is
 * @param failure why the pod will never start
 * @param restoring null unless a container waits for a snapshot's files
 * @param clockAnswer null unless the pod asks something of its running clock
 * @param started whether a container has started, which the kubelet tells up to a second later. Only for a Sandbox's own pod
 */
public record NodeReport(
        String sandboxId,
        @Nullable AppliedClock clock,
        boolean paused,
        @Nullable String stateId,
        @Nullable String problem,
        @Nullable Failure failure,
        @Nullable Restoring restoring,
        @Nullable ClockAnswer clockAnswer,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean started) {

    /**
     * What the node has made of the pod's clock annotations.
     *
     * @param id their {@link ClockAnnotations#idOf}
     * @param refusal why it has left the clock as it was
     * @param stepping whether steps are under way, which includes the guest's time after the last
     */
    public record ClockAnswer(String id, @Nullable Failure refusal, boolean stepping) {}

    /**
     * The containers that wait for a snapshot's files. The kubelet may call them running and ready, because it gives a
     * start only two minutes.
     *
     * @param anyFilled whether any container of the pod has had its files, and so may have done work
     */
    public record Restoring(List<String> containers, boolean anyFilled) {
        public Restoring {
            containers = List.copyOf(containers);
        }
    }

    /** What went wrong with a capture, a restore or a change of the clock. The reason is one of the constants, or a newer node's. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Failure(String reason, String message) {
        public static final String CAPTURE_FAILED = "CaptureFailed";
        public static final String TOO_LARGE = "TooLarge";
        public static final String NOT_RESTORABLE = "NotRestorable";
        public static final String DATA_UNAVAILABLE = "DataUnavailable";
        public static final String ENGINE_UNAVAILABLE = "EngineUnavailable";
        public static final String RESTORE_FAILED = "RestoreFailed";
        public static final String RESTORE_INTERRUPTED = "RestoreInterrupted";
        public static final String INVALID_CLOCK = "InvalidClock";
        public static final String RESTART_NEEDED = "RestartNeeded";
        public static final String WAITING_FOR_CLOCK = "WaitingForClock";

        /** Whether it says nothing against the snapshot, so that another sandbox may restore it. */
        public boolean onlyInterrupted() {
            return RESTORE_INTERRUPTED.equals(reason);
        }
    }

    public NodeReport {
        Objects.requireNonNull(sandboxId);
    }

    /** The report of a sandbox that waits for no files. */
    public NodeReport(
            String sandboxId,
            @Nullable AppliedClock clock,
            boolean paused,
            @Nullable String stateId,
            @Nullable String problem,
            @Nullable Failure failure) {
        this(sandboxId, clock, paused, stateId, problem, failure, null, null, false);
    }

    /** The report of a running sandbox that was never asked for a state. */
    public NodeReport(String sandboxId, @Nullable AppliedClock clock) {
        this(sandboxId, clock, false, null, null, null);
    }

    /** The report of a pod that will never start. */
    public static NodeReport failed(String sandboxId, Failure failure) {
        return new NodeReport(sandboxId, null, false, null, null, failure);
    }

    /** The report among a pod's annotations; empty if it is absent or unreadable. */
    public static Optional<NodeReport> fromAnnotations(Map<String, String> annotations) {
        return Reports.read(annotations.get(Names.REPORT_ANNOTATION), NodeReport.class);
    }

    public NodeReport withRestoring(@Nullable Restoring files) {
        return new NodeReport(sandboxId, clock, paused, stateId, problem, failure, files, clockAnswer, started);
    }

    public NodeReport withAnswer(@Nullable ClockAnswer answer) {
        return new NodeReport(sandboxId, clock, paused, stateId, problem, failure, restoring, answer, started);
    }

    public NodeReport withStarted(boolean has) {
        return new NodeReport(sandboxId, clock, paused, stateId, problem, failure, restoring, clockAnswer, has);
    }

    public String toJson() {
        return Reports.write(this);
    }
}
