package dev.sandglass.node.sandbox;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Runsc;
import dev.sandglass.node.host.Deadline;
import java.io.IOException;
import java.time.Duration;

/** Pauses and resumes a sandbox, with its clock in the one order that lets the guest see no time pass. */
public final class Suspension {
    private static final Duration THAW_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(5);
    private static final Duration CALIBRATION_INTERVAL = Duration.ofSeconds(1);

    private final Runsc runsc;
    private final GuestClock clock;

    public Suspension(Runsc runsc, GuestClock clock) {
        this.runsc = runsc;
        this.clock = clock;
    }

    public void pause(PauseMode mode) throws IOException {
        runsc.run("pause");
        if (mode == PauseMode.FREEZE) {
            clock.freeze();
        }
    }

    public void resume() throws IOException {
        if (clock.setting().frozen()) {
            awaitSafeThaw();
            clock.thaw();
        }
        runsc.run("resume");
    }

    private void awaitSafeThaw() throws IOException {
        Deadline deadline = Deadline.after(THAW_TIMEOUT);
        Deadline nextWakeUp = Deadline.after(Duration.ZERO);
        while (!clock.isSafeToThaw()) {
            if (nextWakeUp.hasPassed()) {
                runsc.run("ps"); // Newer releases stop calibrating while they are idle.
                nextWakeUp = Deadline.after(CALIBRATION_INTERVAL.dividedBy(2));
            }
            if (!deadline.sleepBeforeRetry(POLL)) {
                throw new IOException("gVisor has not looked at its clock for " + THAW_TIMEOUT.toSeconds()
                        + " s, so the guest would see the pause if it ran now");
            }
        }
    }
}
