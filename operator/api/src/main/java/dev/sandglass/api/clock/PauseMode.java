package dev.sandglass.api.clock;

import java.util.Locale;

/** What the guest's clocks do while the sandbox is paused. */
public enum PauseMode {
    FREEZE,
    CONTINUE;

    /** The spelling in manifests, annotations and statuses. */
    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}
