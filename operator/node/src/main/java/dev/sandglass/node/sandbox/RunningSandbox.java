package dev.sandglass.node.sandbox;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.node.RunState;
import dev.sandglass.node.clock.GuestClock;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.locks.Lock;

/** A sandbox whose sentry lives. While it is open, no other part of the agent pauses or resumes it. */
public final class RunningSandbox implements Closeable {
    private final SandboxRecord record;
    private final GuestClock clock;
    private final Suspension suspension;
    private final Lock held;

    RunningSandbox(SandboxRecord record, GuestClock clock, Suspension suspension, Lock held) {
        this.record = record;
        this.clock = clock;
        this.suspension = suspension;
        this.held = held;
    }

    public SandboxRecord record() {
        return record;
    }

    public GuestClock clock() {
        return clock;
    }

    public Suspension suspension() {
        return suspension;
    }

    /** What a pause does to the clock when nothing overrides the options. */
    public PauseMode pauseMode() throws IOException {
        return clock.options().map(ClockOptions::pause).orElse(PauseMode.CONTINUE);
    }

    /** A follower cannot freeze alone. */
    public PauseMode possible(PauseMode asked) throws IOException {
        return clock.followed().isPresent() ? PauseMode.CONTINUE : asked;
    }

    /** Takes the steps to a state, if any are needed, and tells whether there were. */
    boolean bringTo(RunState state) throws IOException {
        // Read first: a launcher that ends after this look has left the rest true.
        boolean unsure = suspension.isChanging();
        if (state == RunState.RUNNING) {
            boolean paused = unsure || suspension.isPaused();
            if (paused) {
                suspension.resume();
            }
            return paused;
        }
        PauseMode mode = state == RunState.FROZEN ? possible(PauseMode.FREEZE) : pauseMode();
        boolean there = !unsure
                && suspension.isPaused()
                && !suspension.isHalted()
                && clock.state().frozen() == (mode == PauseMode.FREEZE);
        if (!there) {
            suspension.pause(mode);
        }
        return !there;
    }

    @Override
    public void close() throws IOException {
        try {
            clock.close();
        } finally {
            held.unlock();
        }
    }
}
