package dev.sandglass.client;

import dev.sandglass.client.internal.ClockOperations;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.TemporaryResources;
import dev.sandglass.client.internal.Waiter;

/** One SandboxClock, which {@link SandboxRequest#clockFollow} makes sandboxes follow. Threads may share it. */
public final class SharedClockHandle implements AutoCloseable {
    private final Waiter waiter;
    private final TemporaryResources temporaries;
    private final Resource clock;
    private final boolean owned;

    SharedClockHandle(Waiter waiter, TemporaryResources temporaries, Resource clock, boolean owned) {
        this.waiter = waiter;
        this.temporaries = temporaries;
        this.clock = clock;
        this.owned = owned;
    }

    public String name() {
        return clock.name();
    }

    /** To read, set, advance or speed up the time of all followers. */
    public ClockHandle clock() {
        return new ClockHandle(
                new ClockOperations(waiter), () -> waiter.cluster().refresh(clock));
    }

    /** Deletes the clock, unless this handle was only attached to it. It goes once its followers have. */
    @Override
    public void close() {
        if (owned) {
            temporaries.delete(clock);
        }
    }

    @Override
    public String toString() {
        return clock.toString();
    }
}
