package dev.sandglass.controller.status;

import dev.sandglass.api.node.NodeReport;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why a resource is or is not ready. The texts are part of the API; docs/troubleshooting.md lists them. */
public enum Reason {
    RUNNING("Running", Kind.AS_ASKED),
    PAUSED("Paused", Kind.AS_ASKED),
    STOPPED("Stopped", Kind.AS_ASKED),
    COMPLETED("Completed", Kind.AS_ASKED),
    EXPIRED("Expired", Kind.AS_ASKED),
    CAPTURED("Captured", Kind.AS_ASKED),
    FILLED("Filled", Kind.AS_ASKED),
    SYNCHRONIZED("Synchronized", Kind.AS_ASKED),

    STARTING("Starting", Kind.PROGRESS),
    RESTARTING("Restarting", Kind.PROGRESS),
    WAITING_FOR_CLOCK(NodeReport.Failure.WAITING_FOR_CLOCK, Kind.PROGRESS),
    ADVANCING("Advancing", Kind.PROGRESS),
    SYNCHRONIZING("Synchronizing", Kind.PROGRESS),
    POD_NOT_READY("PodNotReady", Kind.PROGRESS),
    PAUSING("Pausing", Kind.PROGRESS),
    RESUMING("Resuming", Kind.PROGRESS),
    STOPPING("Stopping", Kind.PROGRESS),
    WAITING_FOR_SNAPSHOT("WaitingForSnapshot", Kind.PROGRESS),
    WAITING_FOR_SANDBOX("WaitingForSandbox", Kind.PROGRESS),
    CAPTURING("Capturing", Kind.PROGRESS),
    FILLING("Filling", Kind.PROGRESS),
    WAITING_FOR_POOL("WaitingForPool", Kind.PROGRESS),
    POOL_EXHAUSTED("PoolExhausted", Kind.PROGRESS),

    NAME_TAKEN("NameTaken", Kind.TROUBLE),
    QUOTA_EXCEEDED("QuotaExceeded", Kind.TROUBLE),
    POD_REFUSED("PodRefused", Kind.TROUBLE),
    NO_READY_NODE("NoReadyNode", Kind.TROUBLE),
    UNSCHEDULABLE("Unschedulable", Kind.TROUBLE),
    RUNTIME_ERROR("RuntimeError", Kind.TROUBLE),
    VOLUME_ERROR("VolumeError", Kind.TROUBLE),
    IMAGE_PULL_FAILED("ImagePullFailed", Kind.TROUBLE),
    CONTAINER_ERROR("ContainerError", Kind.TROUBLE),
    REPLACING_POD("ReplacingPod", Kind.TROUBLE),
    STATE_NOT_REACHED("StateNotReached", Kind.TROUBLE),
    SAVE_REFUSED("SaveRefused", Kind.TROUBLE),
    SERVICE_REFUSED("ServiceRefused", Kind.TROUBLE),
    POLICY_REFUSED("PolicyRefused", Kind.TROUBLE),
    MEMBER_FAILED("MemberFailed", Kind.TROUBLE),
    MEMBER_STUCK("MemberStuck", Kind.TROUBLE),
    FOLLOWERS_LAG("FollowersLag", Kind.TROUBLE),

    INVALID_SPEC("InvalidSpec", Kind.STALLED),
    INVALID_CLOCK(NodeReport.Failure.INVALID_CLOCK, Kind.STALLED),
    RESTART_NEEDED(NodeReport.Failure.RESTART_NEEDED, Kind.STALLED),
    INVALID_POD("InvalidPod", Kind.STALLED),
    POD_SECURITY("PodSecurity", Kind.STALLED),
    CLOCK_MISMATCH("ClockMismatch", Kind.STALLED),
    POD_FAILED("PodFailed", Kind.STALLED),
    OUT_OF_MEMORY("OutOfMemory", Kind.STALLED),
    POD_LOST("PodLost", Kind.STALLED),
    START_TIMEOUT("StartTimeout", Kind.STALLED),
    PAUSE_REFUSED("PauseRefused", Kind.STALLED),
    SAVE_FAILED("SaveFailed", Kind.STALLED),
    WOULD_DISCARD_SAVE("WouldDiscardSave", Kind.STALLED),
    SNAPSHOT_FAILED("SnapshotFailed", Kind.STALLED),
    POOL_STALLED("PoolStalled", Kind.STALLED),
    SOURCE_ENDED("SourceEnded", Kind.STALLED),
    CAPTURE_FAILED(NodeReport.Failure.CAPTURE_FAILED, Kind.STALLED),
    TOO_LARGE(NodeReport.Failure.TOO_LARGE, Kind.STALLED),
    NOT_RESTORABLE(NodeReport.Failure.NOT_RESTORABLE, Kind.STALLED),
    DATA_UNAVAILABLE(NodeReport.Failure.DATA_UNAVAILABLE, Kind.STALLED),
    ENGINE_UNAVAILABLE(NodeReport.Failure.ENGINE_UNAVAILABLE, Kind.STALLED),
    RESTORE_FAILED(NodeReport.Failure.RESTORE_FAILED, Kind.STALLED);

    /** What a reason means for whoever waits. */
    public enum Kind {
        /** The resource is what its spec asks. */
        AS_ASKED,
        /** It is on its way. */
        PROGRESS,
        /** Something is wrong that may pass without an edit. */
        TROUBLE,
        /** It has failed, or needs an edit. */
        STALLED
    }

    private final String text;
    private final Kind kind;

    Reason(String text, Kind kind) {
        this.text = text;
        this.kind = kind;
    }

    /** Empty for a reason that only another version knows. */
    public static Optional<Reason> of(@Nullable String text) {
        return Arrays.stream(values())
                .filter(reason -> reason.text.equals(text))
                .findFirst();
    }

    public String text() {
        return text;
    }

    public Kind kind() {
        return kind;
    }

    public Verdict because(String message) {
        return new Verdict(this, message);
    }
}
