package dev.sandglass.controller.status;

/** Why a resource is or is not ready. The texts are part of the API; docs/resources.md lists them. */
public enum Reason {
    RUNNING("Running", Kind.AS_ASKED),
    COMPLETED("Completed", Kind.AS_ASKED),

    STARTING("Starting", Kind.PROGRESS),
    RESTARTING("Restarting", Kind.PROGRESS),
    WAITING_FOR_CLOCK("WaitingForClock", Kind.PROGRESS),
    POD_NOT_READY("PodNotReady", Kind.PROGRESS),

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

    INVALID_SPEC("InvalidSpec", Kind.STALLED),
    INVALID_CLOCK("InvalidClock", Kind.STALLED),
    INVALID_POD("InvalidPod", Kind.STALLED),
    POD_SECURITY("PodSecurity", Kind.STALLED),
    CLOCK_MISMATCH("ClockMismatch", Kind.STALLED),
    POD_FAILED("PodFailed", Kind.STALLED),
    POD_LOST("PodLost", Kind.STALLED);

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
