package dev.sandglass.node.clock;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.host.Deadline;
import dev.sandglass.node.host.HostClock;
import dev.sandglass.node.host.HostProcess;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The clock of one sandbox. It keeps nothing itself, so a restarted agent goes on where the last one stopped. */
public final class GuestClock implements Closeable {
    private static final Duration POLL = Duration.ofMillis(2);
    private static final Duration ARMING_TIMEOUT = Duration.ofSeconds(90);

    private final HostProcess sentry;
    private final ControlPage page;
    private final HostClock host;

    private GuestClock(HostProcess sentry, ControlPage page, HostClock host) {
        this.sentry = sentry;
        this.page = page;
        this.host = host;
    }

    /** Opens the clock of a sentry whose control page is at {@code address}. */
    public static GuestClock of(HostProcess sentry, long address, HostClock host) throws IOException {
        ControlPage page = new ControlPage(sentry.file("mem"), address);
        // Checked after the open, which ties the file to one process for good.
        if (!sentry.alive()) {
            page.close();
            throw new IOException("the sandbox has ended");
        }
        return new GuestClock(sentry, page, host);
    }

    /** Waits for the sentry that {@code runsc create} starts to ask for its clock. */
    public static GuestClock awaitSentry(long createPid, long address, HostClock host) throws IOException {
        Optional<HostProcess> create = HostProcess.find(createPid);
        Deadline deadline = Deadline.after(ARMING_TIMEOUT);
        while (create.isPresent() && create.get().alive()) {
            for (HostProcess candidate : create.get().descendants()) {
                if (isWaiting(candidate, address)) {
                    return of(candidate, address, host);
                }
            }
            if (!deadline.sleepBeforeRetry(POLL)) {
                throw new IOException("no sentry asked for its clock within " + ARMING_TIMEOUT.toSeconds() + " s");
            }
        }
        throw new IOException("runsc create ended without a sentry that asked for its clock");
    }

    private static boolean isWaiting(HostProcess process, long address) {
        try (ControlPage page = new ControlPage(process.file("mem"), address)) {
            return page.isWaiting();
        } catch (IOException noControlPage) {
            return false;
        }
    }

    public HostProcess sentry() {
        return sentry;
    }

    /** Gives a waiting sentry its clock; the node's own without options. */
    public void arm(@Nullable ClockOptions options) throws IOException {
        page.arm(options, ClockSetting.initial(options == null ? new WallClock.Node() : options.wall(), host.read()));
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
        return options()
                .map(options -> AppliedClock.of(
                        options,
                        Duration.ofNanos(setting.monotonicOffset()).negated(),
                        Duration.ofNanos(setting.realtimeOffset()),
                        setting.frozen() ? setting.guestTime(host.read()) : null));
    }

    /** Stops the clocks of a paused sandbox, unless they stand already. */
    public void freeze() throws IOException {
        ClockSetting setting = setting();
        if (!setting.frozen()) {
            page.publish(setting.freeze(host.moment()));
        }
    }

    /**
     * Whether a frozen guest may run again. Until gVisor's calibration has failed once, which takes up to a second, the
     * guest's vDSO would count the pause.
     */
    public boolean isSafeToThaw() throws IOException {
        return page.calibrationHasFailed();
    }

    /** Lets the clocks of a paused sandbox go on. */
    public void thaw() throws IOException {
        page.publish(setting().thaw(host.read()));
    }

    @Override
    public void close() throws IOException {
        page.close();
    }
}
