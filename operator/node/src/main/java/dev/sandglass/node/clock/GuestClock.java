package dev.sandglass.node.clock;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The clock of one sandbox. It keeps nothing itself, so a restarted agent goes on where the last one stopped. */
public final class GuestClock implements Closeable {
    /** Each look walks the threads of runsc's processes, and takes the processor from their start. */
    private static final Duration POLL = Duration.ofMillis(5);

    private static final Duration LONGEST_POLL = Duration.ofMillis(50);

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
        Duration pause;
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
            // On a crowded node a start is slow, and frequent looks would slow it further.
            pause = Collections.max(
                    List.of(POLL, ARMING_TIMEOUT.minus(deadline.left()).dividedBy(8)));
        } while (deadline.sleepBeforeRetry(Collections.min(List.of(pause, LONGEST_POLL))));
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

    /**
     * Where a restore that continues the clock goes on.
     *
     * @param advanced how much of that date the captured sandbox had skipped
     * @param waitsForMemory whether the clock stands until the launcher has restored the memory
     */
    public record Continuation(Instant date, Duration advanced, boolean waitsForMemory) {}

    /** Gives a waiting sentry its clock. The first release's hook gets no steering, which is refused afterwards. */
    public void arm(ClockRequest asked, @Nullable Continuation from) throws IOException {
        Steering steering = page.takesRequests() ? asked.effectiveSteering() : Steering.NONE;
        WallClock beginning = asked.wall();
        Duration counted = Duration.ZERO;
        if (from != null) {
            counted = Collections.min(List.of(from.advanced(), steering.advance()));
            beginning = new WallClock.Start(from.date().minus(counted));
        }
        // What is left to skip after a restore of memory must make its timers fire, so that comes once it runs.
        boolean skipsLater = steering.step() != null || (from != null && from.waitsForMemory());
        var notes = new HookRequest.Notes(
                asked.options(),
                !asked.equals(ClockRequest.NONE),
                HookRequest.digestOf(steering.reset()),
                Instant.EPOCH,
                false);
        page.arm(
                new HookRequest(
                        steering.rate(),
                        skipsLater ? counted : steering.advance(),
                        Duration.ZERO,
                        1,
                        beginning,
                        null,
                        notes),
                Instant.now(),
                from != null && from.waitsForMemory());
    }

    /** Gives a waiting sentry a shared clock. */
    public void arm(SharedLine line) throws IOException {
        page.arm(HookRequest.none(null).on(line), Instant.now(), false);
    }

    /** The result takes this clock over, and closes it. */
    public Follower asFollower(Host host, SentrySocket socket) {
        return new FollowingGuest(host, sentry, page, socket);
    }

    /**
     * Makes the monotonic clock of the guest that is about to be restored count the time since this date.
     *
     * @param shift the captured sandbox's {@link ClockState#shift}
     */
    public void expectRestore(Instant savedAt, Duration shift) throws IOException {
        page.expectRestore(savedAt, shift);
    }

    /** On a gVisor before the end of 2026, it stays true after the restore. */
    public boolean expectsRestore() throws IOException {
        return page.expectsRestore();
    }

    public boolean canBeSteered() throws IOException {
        return page.takesRequests();
    }

    public ClockSteering steering(SentrySocket socket) {
        return new ClockSteering(page, socket);
    }

    public ClockState state() throws IOException {
        return page.state();
    }

    public Optional<ClockOptions> options() throws IOException {
        return page.request().notes().effectiveOptions();
    }

    /** The name of the SandboxClock that it is on. */
    public Optional<String> followed() throws IOException {
        return ClockOptions.followedBy(page.request().notes().options());
    }

    /** What the sandbox runs on, for its report; empty if it has no clock options. */
    public Optional<AppliedClock> applied() throws IOException {
        Optional<ClockOptions> options = options();
        return options.isPresent() ? Optional.of(applied(options.get())) : Optional.empty();
    }

    /** The same, under other options than its own. */
    public AppliedClock applied(ClockOptions options) throws IOException {
        ClockState state = state();
        Timeline line = state.line();
        AppliedClock applied =
                AppliedClock.of(options, state.frozenTotal(), line.offset(), state.frozen() ? line.date() : null);
        if (!canBeSteered()) {
            return applied;
        }
        HookRequest request = page.request();
        // The monotonic clock has an end too, from which no set takes it back.
        boolean standsUnasked = !state.frozen() && !line.rate().equals(request.rate());
        boolean hasEnded = standsUnasked || line.dateAt(Instant.now()).equals(Timeline.END);
        return applied.steered(new Timeline(line.at(), line.date(), request.rate()), request.advanced(), hasEnded);
    }

    @Override
    public void close() throws IOException {
        page.close();
    }
}
