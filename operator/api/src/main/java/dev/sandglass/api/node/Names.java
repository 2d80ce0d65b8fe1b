package dev.sandglass.api.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/** The names by which controller, node agent and users find each other's objects and messages. */
public final class Names {
    public static final String RUNTIME_CLASS = "gvisor-sandglass";
    public static final String RUNTIME_HANDLER = "sandglass";
    public static final String PREFIX = "sandglass.dev/";

    /** Is "true" on a node that has passed its self-test. The RuntimeClass selects on it. */
    public static final String NODE_READY_LABEL = PREFIX + "ready";

    /** Is on a new node until it takes sandboxes. Cluster Autoscaler knows by the prefix that the taint will go. */
    public static final String STARTUP_TAINT = "startup-taint.cluster-autoscaler.kubernetes.io/sandglass";

    /** A data folder for Container-Optimized OS, whose {@code /var} is mounted noexec. */
    public static final String COS_DATA_DIR = "/home/kubernetes/bin/sandglass";

    /** Holds a {@link SelfTestReport}, on a node. */
    public static final String SELF_TEST_ANNOTATION = PREFIX + "self-test";

    /** Holds a {@link NodeReport}, on a pod. */
    public static final String REPORT_ANNOTATION = PREFIX + "report";

    /** Holds the name of the SandboxClock that a pod follows, in its own namespace. */
    public static final String CLOCK_FOLLOW_ANNOTATION = PREFIX + "clock";

    public static final String CLOCK_ANNOTATION_PREFIX = PREFIX + "clock-";
    public static final String CLOCK_OFFSET_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "offset";
    public static final String CLOCK_START_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "start";
    public static final String CLOCK_PAUSE_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "pause";
    public static final String CLOCK_RATE_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "rate";
    public static final String CLOCK_ADVANCE_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "advance";
    public static final String CLOCK_STEP_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "step";
    public static final String CLOCK_STEP_TIMEOUT_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "step-timeout";
    public static final String CLOCK_RESET_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "reset";
    public static final String CLOCK_ON_RESTORE_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "on-restore";
    public static final String CLOCK_TIME_ZONE_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "time-zone";

    /** Is "true" on a pod whose edits of offset, start and pause act at once. */
    public static final String CLOCK_IN_PLACE_ANNOTATION = CLOCK_ANNOTATION_PREFIX + "in-place";

    public static final String NETWORK_ANNOTATION = PREFIX + "network";

    /** With {@link #STATE_ID_ANNOTATION}, holds a {@link StateRequest}. */
    public static final String STATE_ANNOTATION = PREFIX + "state";

    public static final String STATE_ID_ANNOTATION = PREFIX + "state-id";

    /** Holds the name of the SandboxSnapshot, in the pod's namespace, from which the pod starts. */
    public static final String RESTORE_FROM_ANNOTATION = PREFIX + "restore-from";

    /** Holds that snapshot's UID, so that a later one of its name is not mistaken for it. */
    public static final String RESTORE_UID_ANNOTATION = PREFIX + "restore-uid";

    /** On a Sandbox or a SandboxSnapshot. Each new value makes the ttl begin again. */
    public static final String RENEWAL_ANNOTATION = PREFIX + "renewal";

    /** Holds the name of a pod's Sandbox. */
    public static final String SANDBOX_LABEL = PREFIX + "sandbox";

    /** Holds the name of the SandboxPool that made a pod, leased or not. */
    public static final String POOL_LABEL = PREFIX + "pool";

    /** The NetworkPolicy, one in a namespace, that keeps pods with {@link #NETWORK_LABEL} from private addresses. */
    public static final String INTERNET_POLICY = "sandglass-internet";

    /** Is "internet" on a pod with {@code network: Internet}. */
    public static final String NETWORK_LABEL = PREFIX + "network";

    /** Holds the {@link #nodeLabelValue} of the node that captures a SandboxSnapshot. */
    public static final String NODE_LABEL = PREFIX + "node";

    private static final int MAX_LABEL_LENGTH = 63;

    private Names() {}

    /** A node's name as a label's value, which may be only a quarter as long. */
    public static String nodeLabelValue(String nodeName) {
        if (nodeName.length() <= MAX_LABEL_LENGTH) {
            return nodeName;
        }
        String digest = UUID.nameUUIDFromBytes(nodeName.getBytes(UTF_8)).toString();
        return nodeName.substring(0, MAX_LABEL_LENGTH - digest.length() - 1) + "_" + digest;
    }
}
