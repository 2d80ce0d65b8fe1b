package dev.sandglass.client.internal;

import java.time.Duration;

/** Hears, on the waiting thread, what a wait is waiting for. */
public interface Progress {
    Progress NONE = new Progress() {};

    /** Called at each change, and several times a second in between. */
    default void waiting(String forWhat, Duration elapsed) {}

    /** Takes the place of {@link #waiting} while it is known what share, from 0 to 1, is done. */
    default void advancing(String forWhat, double share, Duration elapsed) {}

    /** Called when the wait is over, however it has ended. */
    default void done() {}
}
