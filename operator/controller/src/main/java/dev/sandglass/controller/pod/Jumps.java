package dev.sandglass.controller.pod;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.sandbox.Restored;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out how far a restore has moved a guest's date, from the pod alone, however long ago that was. */
public final class Jumps {
    private Jumps() {}

    /** Empty unless the pod has been restored, and its node has reported the clock. */
    public static Optional<Restored> of(PodView pod) {
        String snapshot = pod.restoreFrom();
        NodeReport report = pod.report().orElse(null);
        if (snapshot == null || pod.isPending() || report == null || report.failure() != null) {
            return Optional.empty();
        }
        return pod.guestTimeAtCapture()
                .flatMap(captured -> pod.runsSince().map(since -> {
                    // The kubelet has dropped the fraction of that second, so its middle is the best guess.
                    Instant resumed = since.plusMillis(500).plus(firstOffset(report.clock()));
                    boolean continues =
                            pod.annotation(Names.CLOCK_ON_RESTORE_ANNOTATION).isPresent();
                    long rounded = continues
                            ? 0
                            : Duration.between(captured, resumed)
                                    .plusMillis(500)
                                    .toSeconds();
                    return new Restored(snapshot, captured.toString(), rounded);
                }));
    }

    /** Before any freeze, such as a member's in its pool. */
    private static Duration firstOffset(@Nullable AppliedClock clock) {
        if (clock != null && clock.effectiveOffsetSeconds() == null) {
            return clock.timeline().map(Timeline::offset).orElse(Duration.ZERO);
        }
        return clock == null
                ? Duration.ZERO
                : length(clock.effectiveOffsetSeconds()).plus(length(clock.frozenSeconds()));
    }

    private static Duration length(@Nullable BigDecimal seconds) {
        return seconds == null ? Duration.ZERO : Durations.ofSeconds(seconds);
    }
}
