package dev.sandglass.node.clock;

/** Offsets and values of {@code struct control} in {@code control.h}. */
public final class ControlLayout {
    static final int STATE = 0;
    static final int GENERATION = 8;
    static final int SETTINGS = 16;
    static final int SETTING_SIZE = 40;

    /** Where the graft notes the address ranges of the hook's two special callers. */
    public static final int CALLERS = 96;

    static final int OPTIONS = 128;
    static final int OPTIONS_SIZE = 16;
    static final int SIZE = OPTIONS + OPTIONS_SIZE;

    /** Where the graft notes the address range of the function that ends a restore, if the release has one. */
    public static final int END_RESTORE = 144;

    /** The first release's hook does not read this, and its page has room for it. */
    static final int SAVED_AT = 160;

    static final long WAITING = 1;
    static final long ARMED = 2;

    private ControlLayout() {}
}
