package dev.sandglass.node.clock;

/** Offsets and values of {@code struct control} in {@code control.h}. */
public final class ControlLayout {
    static final int STATE = 0;
    public static final int PAUSE_COUNT = 8;
    static final int PAUSES = 16;
    static final int PAUSE_SIZE = 40;

    /** Where the graft of the first version notes the address ranges of its hook's two special callers. */
    public static final int CALLERS = 96;

    static final int OPTIONS = 128;
    static final int SAVED_AT = 160;

    /** The first version's page holds nothing from here on. */
    public static final int VERSION = 168;

    public static final int SENTRY = 176;
    static final int AGENT_KICKS = 272;
    static final int RESTORED_SHIFT = 280;
    static final int REQUEST_COUNT = 288;
    static final int REQUESTS = 296;
    static final int REQUEST_SIZE = 168;
    static final int CHECKS_READS = 632;
    static final int HELD_UNTIL = 640;
    static final int SEQUENCE = 648;
    static final int REQUESTS_APPLIED = 664;
    static final int TIMELINE = 672;
    static final int SHIFT = 736;
    static final int SHOWN_DATE = 816;
    static final int VDSO_IS_OFF = 872;
    static final int HELD_READERS = 880;
    static final int SIZE = 888;

    static final long WAITING = 1;
    static final long ARMED = 2;
    public static final long TIMELINE_VERSION = 3;

    /** The word at {@link #PAUSE_COUNT}, with the calibration for which the first release's launcher waits. */
    public static final long ALWAYS_SAFE_TO_THAW = 2L << Integer.SIZE;

    private ControlLayout() {}
}
