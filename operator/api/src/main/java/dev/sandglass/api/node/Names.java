package dev.sandglass.api.node;

/** The names by which controller, node agent and users find each other's objects and messages. */
public final class Names {
    public static final String RUNTIME_CLASS = "gvisor-sandglass";
    public static final String RUNTIME_HANDLER = "sandglass";
    public static final String PREFIX = "sandglass.dev/";

    /** Is "true" on a node that has passed its self-test. The RuntimeClass selects on it. */
    public static final String NODE_READY_LABEL = PREFIX + "ready";

    /** Holds a {@link SelfTestReport}, on a node. */
    public static final String NODE_REPORT_ANNOTATION = PREFIX + "self-test";

    /** Holds a {@link NodeReport}, on a pod. */
    public static final String REPORT_ANNOTATION = PREFIX + "report";

    public static final String CLOCK_ANNOTATION_PREFIX = PREFIX + "clock-";
    public static final String CLOCK_OFFSET_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "offset";
    public static final String CLOCK_START_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "start";
    public static final String CLOCK_PAUSE_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "pause";
    public static final String NETWORK_ANNOTATION = PREFIX + "network";

    /** Holds the name of a pod's Sandbox. */
    public static final String SANDBOX_LABEL = PREFIX + "sandbox";

    private Names() {}
}
