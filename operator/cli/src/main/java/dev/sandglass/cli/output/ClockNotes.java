package dev.sandglass.cli.output;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Progress;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.Waiter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Words what a verb has done to a guest's clock in passing. These go to stderr, since scripts read stdout. */
public final class ClockNotes {
    /** The source's status may come a moment after the snapshot's. */
    private static final Duration LONGEST_WAIT_FOR_LAG = Duration.ofSeconds(10);

    private ClockNotes() {}

    public static Optional<String> ofRestore(Resource sandbox) {
        return sandbox.restored().map(restored -> sandbox + " was restored " + restored.describe());
    }

    /** Empty if the sandbox had been restored before. */
    public static Optional<String> ofRestoreSince(Resource before, Resource after) {
        boolean known =
                before.restored().isPresent() && before.text("/status/podUid").equals(after.text("/status/podUid"));
        return known ? Optional.empty() : ofRestore(after);
    }

    /** Takes the source as it was before its files were captured. One that was frozen anyway has lost nothing. */
    public static Optional<String> ofFileCapture(Resource source, Resource snapshot, Waiter waiter) {
        if (!snapshot.text("/status/clock/pause").equals(PauseMode.FREEZE.text())
                || !source.text("/status/clock/frozenAt").isEmpty()) {
            return Optional.empty();
        }
        String effect = lagAfterFreeze(source, waiter)
                .map(lag -> "and its clock now lags by " + lag)
                .orElse("so its clock has fallen behind");
        return Optional.of(source + " was frozen for the capture, " + effect + "; --clock-pause continue avoids that");
    }

    private static Optional<String> lagAfterFreeze(Resource before, Waiter waiter) {
        Duration timeout = Collections.min(List.of(waiter.timeout(), LONGEST_WAIT_FOR_LAG));
        try {
            Resource after = new Waiter(waiter.cluster(), timeout, Progress.NONE)
                    .untilItShows(
                            before,
                            source -> source.frozenSeconds().compareTo(before.frozenSeconds()) > 0
                                    // A sandbox without clock options reports no lag.
                                    || source.json().at("/status/clock").isMissingNode());
            return AppliedClock.lag(after.frozenSeconds());
        } catch (SandglassException e) {
            // The snapshot is ready, whatever has become of its source.
            return Optional.empty();
        }
    }
}
