package dev.sandglass.api.node;

import java.util.Locale;

/** Whether a sandbox should run. */
public enum RunState {
    RUNNING,
    /** The clock does what its options say. */
    PAUSED,
    /** Paused with the clock frozen, whatever its options say. */
    FROZEN;

    /** The spelling in annotations. */
    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}
