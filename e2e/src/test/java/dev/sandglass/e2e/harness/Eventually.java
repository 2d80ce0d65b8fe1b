package dev.sandglass.e2e.harness;

import dev.sandglass.devtool.host.Poll;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waiting with a deadline that only a fault, and no busy machine, reaches. */
public final class Eventually {
    public static final Duration PATIENCE = Duration.ofMinutes(3).multipliedBy(Poll.SLOWDOWN);

    private Eventually() {}

    /** Follow it with {@code until} or {@code untilAsserted}. */
    public static ConditionFactory eventually(String what) {
        return Awaitility.await(what)
                .pollInSameThread()
                // Awaitility would otherwise blame this wait for what another class's threads throw.
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(400))
                .atMost(PATIENCE);
    }
}
