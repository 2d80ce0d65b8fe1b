package dev.sandglass.node.sandbox;

import dev.sandglass.node.clock.ClockSteering;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.follow.SharedClocks;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes sandboxes follow the SandboxClocks that their pods name. A sandbox's control page says which it is on. */
public record PodFollowers(Host host, Sandboxes sandboxes, SharedClocks clocks) {
    private static final Logger LOG = LoggerFactory.getLogger(PodFollowers.class);

    /** Picks up the followers of the last agent. */
    public void resumeAll() {
        for (SandboxRecord record : sandboxes.running()) {
            try (GuestClock clock = sandboxes.clockOf(record)) {
                resume(record, clock);
            } catch (IOException e) {
                LOG.warn(
                        "Cannot tell yet whether pod {} follows a clock: {}",
                        record.pod().key(),
                        Causes.of(e));
            }
        }
    }

    /** Gives a waiting sentry the clock's present date. The record need not name that sentry yet. */
    public void arm(SandboxRecord record, GuestClock clock, String followed, boolean restoresMemory)
            throws IOException {
        GuestClock own =
                GuestClock.of(clock.sentry(), sandboxes.engineOf(record).controlAddress());
        clocks.join(newcomer(record, own, restoresMemory), followed, clock::arm);
    }

    /** Moves a running sandbox onto a clock. */
    void join(RunningSandbox sandbox, ClockSteering steering, String followed) throws IOException {
        SandboxRecord record = sandbox.record();
        clocks.require(record.pod(), followed);
        clocks.leave(record.id());
        clocks.join(newcomer(record, sandboxes.clockOf(record), false), followed, steering::join);
    }

    /** Sees to it that a sandbox which is on a clock is kept there. */
    void resume(SandboxRecord record, GuestClock clock) throws IOException {
        Optional<String> followed = clock.followed();
        if (followed.isPresent() && !clocks.isFollower(record.id())) {
            clocks.resume(newcomer(record, sandboxes.clockOf(record), clock.expectsRestore()), followed.get());
        }
    }

    private SharedClocks.Newcomer newcomer(SandboxRecord record, GuestClock own, boolean restoresMemory) {
        return new SharedClocks.Newcomer(
                record.id(),
                record.pod(),
                own.asFollower(host, record.socketOn(host)),
                () -> restoresMemory && sandboxes.isRestoringMemory(record.id()));
    }
}
