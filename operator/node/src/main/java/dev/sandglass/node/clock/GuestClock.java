package dev.sandglass.node.clock;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.HostProcess;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The clock of one sandbox. It keeps nothing itself, so a restarted agent goes on where the last one stopped. */
public final class GuestClock implements Closeable {
    private static final Duration POLL = Duration.ofMillis(2);
    private static final Duration ARMING_TIMEOUT = Duration.ofSeconds(90);
    private static final Duration EXEC_TIMEOUT = Duration.ofSeconds(5);

    private final HostProcess sentry;
    private final ControlPage page;

    private GuestClock(HostProcess sentry, ControlPage page) {
        this.sentry = sentry;
        this.page = page;
    }

    /** Opens the clock of a sentry whose control page is at {@code address}. */
    public static GuestClock of(HostProcess sentry, long address) throws IOException {
        ControlPage page = new ControlPage(sentry.file("mem"), address);
        // Checked after the open, which ties the file to one process for good.
        if (!sentry.alive()) {
            page.close();
            throw new IOException("the sandbox has ended");
        }
        return new GuestClock(sentry, page);
    }

    /**
     * Waits for the sentry that {@code runsc create} starts to ask for its clock.
     *
     * @param pidFile where runsc names the sentry. Releases from the end of 2026 on do so, and end, before it has booted
     */
    public static GuestClock awaitSentry(long createPid, Path pidFile, long address) throws IOException {
        Optional<HostProcess> create = HostProcess.find(createPid);
        Deadline deadline = Deadline.after(ARMING_TIMEOUT);
        // The process in the pid file has no control page until it has exec'd the sentry.
        Deadline forExec = Deadline.after(EXEC_TIMEOUT);
        do {
            boolean creating = create.filter(HostProcess::alive).isPresent();
            List<HostProcess> candidates = creating ? create.orElseThrow().descendants() : namedIn(pidFile);
            boolean mayStillAsk = creating;
            for (HostProcess candidate : candidates) {
                try (ControlPage page = new ControlPage(candidate.file("mem"), address)) {
                    if (page.isWaiting()) {
                        return of(candidate, address);
                    }
                    mayStillAsk = true;
                } catch (IOException noControlPage) {
                    // It is a helper, or has yet to become the sentry.
                }
            }
            if (mayStillAsk) {
                forExec = Deadline.after(EXEC_TIMEOUT);
            } else if (candidates.isEmpty() || forExec.hasPassed()) {
                throw new IOException("runsc create ended without a sentry that asked for its clock");
            }
        } while (deadline.sleepBeforeRetry(POLL));
        throw new IOException("no sentry asked for its clock within " + ARMING_TIMEOUT.toSeconds() + " s");
    }

    private static List<HostProcess> namedIn(Path pidFile) throws IOException {
        return FileTree.readIfPresent(pidFile)
                .map(String::strip)
                .filter(pid -> pid.matches("\\d{1,9}"))
                .flatMap(pid -> HostProcess.find(Long.parseLong(pid)))
                .stream()
                .toList();
    }

    public HostProcess sentry() {
        return sentry;
    }

    /** Gives a waiting sentry its clock; the node's own without options. */
    public void arm(@Nullable ClockOptions options) throws IOException {
        Duration offset = Duration.ZERO;
        if (options != null && options.wall() instanceof WallClock.Offset shifted) {
            offset = shifted.fromNode();
        } else if (options != null && options.wall() instanceof WallClock.Start start) {
            offset = Duration.between(Instant.now(), start.at());
        }
        page.arm(options, offset);
    }

    /** Makes the monotonic clock of the guest that is about to be restored count the time since this date. */
    public void expectRestore(Instant savedAt) throws IOException {
        page.expectRestore(savedAt);
    }

    public ClockSetting setting() throws IOException {
        return page.setting();
    }

    public Optional<ClockOptions> options() throws IOException {
        return page.options();
    }

    /** What the sandbox runs on, for its report; empty if it has no clock options. */
    public Optional<AppliedClock> applied() throws IOException {
        ClockSetting setting = setting();
        Instant frozenAt = setting.frozen() ? setting.guestTime(Instant.now()) : null;
        return options().map(options -> AppliedClock.of(options, setting.frozenTotal(), setting.offset(), frozenAt));
    }

    @Override
    public void close() throws IOException {
        page.close();
    }
}
