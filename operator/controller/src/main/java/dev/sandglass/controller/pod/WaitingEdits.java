package dev.sandglass.controller.pod;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.PauseMode;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says in a few words how an edited spec differs from the one of the latest start. */
public final class WaitingEdits {
    private static final String UNKNOWN = "spec";

    private WaitingEdits() {}

    public static String summary(PodPlan wanted, @Nullable PodView pod, Instant now) {
        if (pod == null) {
            return UNKNOWN;
        }
        PodClock clock = new PodClock(pod);
        ClockRequest asked = PodClock.parse(clock.annotations(), now).orElse(null);
        ClockRequest first = PodClock.parse(clock.firstAnnotations(), now).orElse(null);
        if (asked == null || first == null) {
            return UNKNOWN;
        }
        ClockOptions present = asked.options();
        ClockOptions next = wanted.request().clock().options();
        if (Objects.equals(next, present)) {
            return "pod";
        }

        return "clock " + AppliedClock.summaryOf(next)
                + (pauseOf(next) == pauseOf(present)
                                || ClockOptions.followedBy(next).isPresent()
                        ? ""
                        : " (pause: " + pauseOf(next).text() + ")")
                + (wanted.revisionWith(first.options()).equals(pod.revision()) ? "" : ", pod");
    }

    private static PauseMode pauseOf(@Nullable ClockOptions clock) {
        return clock == null ? PauseMode.CONTINUE : clock.pause();
    }
}
