package dev.sandglass.controller.pod;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.node.RuntimeRequest;
import java.time.Duration;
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
        ClockOptions present;
        try {
            present = RuntimeRequest.fromAnnotations(pod.pod().getMetadata().getAnnotations(), now)
                    .clock();
        } catch (InvalidValueException e) {
            return UNKNOWN;
        }
        ClockOptions next = wanted.request().clock();
        if (Objects.equals(next, present)) {
            return "pod";
        }
        RuntimeRequest sameClock = new RuntimeRequest(present, wanted.request().loopbackOnly());
        return "clock " + summary(next)
                + (pauseOf(next) == pauseOf(present)
                        ? ""
                        : " (pause: " + pauseOf(next).text() + ")")
                + (Revisions.of(wanted.source(), sameClock).equals(pod.revision()) ? "" : ", pod");
    }

    private static String summary(@Nullable ClockOptions clock) {
        return AppliedClock.summary(clock == null ? null : AppliedClock.of(clock, Duration.ZERO, Duration.ZERO, null));
    }

    private static PauseMode pauseOf(@Nullable ClockOptions clock) {
        return clock == null ? PauseMode.CONTINUE : clock.pause();
    }
}
