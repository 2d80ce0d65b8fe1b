package dev.sandglass.node.clock;

import static dev.sandglass.api.clock.ClockOptions.wallOf;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.node.process.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** Sets, advances and speeds up a running clock. All that it remembers is in the control page. */
public final class ClockSteering implements Closeable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration BETWEEN_KICKS = Duration.ofMillis(50);

    /** Between two calls of {@link #step} that belong to one wait. */
    private static final Duration LONGEST_GAP = Duration.ofSeconds(1);

    /** The monotonic clock is never set back, and its count of nanoseconds must not overflow. */
    static final Duration MOST_SKIPPED = Duration.ofDays(250 * 365);

    /** Tells whether a guest has finished its work. */
    public interface Idleness {
        boolean isIdle() throws IOException;
    }

    private final ControlPage page;
    private final SentrySocket socket;

    ClockSteering(ControlPage page, SentrySocket socket) {
        this.page = page;
        this.socket = socket;
    }

    /**
     * Applies all of a request but for its steps.
     *
     * @param inPlace whether its offset, start and pause count without a new reset
     * @return whether steps are left, or the guest's time after the last
     * @throws InvalidValueException if it would take the date out of range. The clock is then left as it was
     */
    public boolean apply(ClockRequest asked, boolean inPlace) throws IOException {
        if (!page.hasAppliedAll()) {
            takeEffect();
        }
        HookRequest last = page.request();
        Steering steering = asked.effectiveSteering();
        long reset = steering.reset() == null ? last.notes().reset() : HookRequest.digestOf(steering.reset());
        boolean resets = reset != last.notes().reset();
        ClockOptions options =
                inPlace || resets ? asked.options() : last.notes().options();
        boolean sets = resets || !wallOf(options).equals(wallOf(last.notes().options()));

        Duration done = sets ? Duration.ZERO : last.advanced();
        Duration left = steering.advance().minus(done);
        Instant now = Instant.now();
        if (sets || !left.isZero()) {
            Instant from =
                    sets ? wallOf(options).dateAt(now) : page.state().line().dateAt(now);
            requireInRange(from.plus(left), last.skipped().plus(left));
        }
        boolean steps = steering.step() != null && left.compareTo(Duration.ZERO) > 0;
        boolean settling = last.notes().settling() && steering.step() != null && !sets && !left.isNegative();
        HookRequest next = new HookRequest(
                steering.rate(),
                steps ? done : steering.advance(),
                sets || steps || left.isNegative()
                        ? last.skipped()
                        : last.skipped().plus(left),
                sets ? last.sets() + 1 : last.sets(),
                sets ? wallOf(options) : last.beginning(),
                null,
                new HookRequest.Notes(
                        options,
                        last.notes().hasClock() || !asked.equals(ClockRequest.NONE),
                        reset,
                        last.notes().steppedAt(),
                        settling));
        if (!next.equals(last)) {
            page.publish(next);
            takeEffect();
        }
        return steps || settling;
    }

    /** Sets the clock to a shared one. A {@link FollowingGuest} keeps it there. */
    public void join(SharedLine line) throws IOException {
        page.publish(page.published().on(line));
        takeEffect();
    }

    public boolean hasStepped() throws IOException {
        return page.request().notes().steppedAt().isAfter(Instant.EPOCH);
    }

    /**
     * Takes steps for a while, each once the guest is idle or has had its time.
     *
     * @return whether it has arrived, and the guest has had its time for the last step too
     */
    public boolean step(Steering steering, Idleness guest, Deadline end, BooleanSupplier isWanted) throws IOException {
        Duration step = Objects.requireNonNull(steering.step());
        HookRequest request = page.request();
        Instant now = Instant.now();
        if (Duration.between(request.notes().steppedAt(), now)
                        .abs()
                        .compareTo(steering.stepTimeout().plus(LONGEST_GAP))
                > 0) {
            // At the first step, or after a pause or a restart of the agent, the guest's time begins now.
            request = request.afterStep(Duration.ZERO, now);
            page.publish(request);
        }
        // The last agent may have died before the timers heard of its last step.
        takeEffect();
        // A short turn is seen to its end, or on a crowded node each call would begin it anew.
        Deadline limit =
                steering.stepTimeout().compareTo(LONGEST_GAP) > 0 ? end : Deadline.after(LONGEST_GAP.multipliedBy(2));
        while (awaitTurn(request.notes().steppedAt(), steering.stepTimeout(), guest, limit, isWanted)) {
            Duration left = steering.advance().minus(request.advanced());
            request = left.isZero()
                    ? request.settled()
                    : request.afterStep(Collections.min(List.of(step, left)), Instant.now());
            page.publish(request);
            takeEffect();
            if (left.isZero()) {
                return true;
            }
            limit = end;
        }
        return false;
    }

    private static boolean awaitTurn(
            Instant steppedAt, Duration timeout, Idleness guest, Deadline end, BooleanSupplier isWanted)
            throws IOException {
        Deadline patience = Deadline.after(
                timeout.minus(Duration.between(steppedAt, Instant.now()).abs()));
        while (!end.hasPassed() && isWanted.getAsBoolean()) {
            if (patience.hasPassed() || guest.isIdle()) {
                return true;
            }
            end.pauseBeforeRetry();
        }
        return false;
    }

    /** The last kick is for the timers that looked at their clock just before the change. */
    private void takeEffect() throws IOException {
        Deadline deadline = Deadline.after(PATIENCE);
        Deadline nextKick = Deadline.after(Duration.ZERO);
        while (!page.hasAppliedAll()) {
            if (nextKick.hasPassed()) {
                kick();
                nextKick = Deadline.after(BETWEEN_KICKS);
            } else if (!deadline.pauseBeforeRetry()) {
                throw new IOException("gVisor has not looked at its clock for " + PATIENCE.toSeconds() + " s");
            }
        }
        kick();
    }

    private void kick() throws IOException {
        page.kick();
        socket.wake().await();
    }

    private static void requireInRange(Instant date, Duration skipped) {
        if (!Timeline.canShow(date)) {
            throw new InvalidValueException(
                    "The change would take the guest's date to " + date.truncatedTo(ChronoUnit.SECONDS)
                            + ", outside 1970 to 2261; write another advance, or a new reset");
        }
        if (skipped.compareTo(MOST_SKIPPED) > 0) {
            throw new InvalidValueException(
                    "The advance would make this sandbox skip more than 250 years in all; start it anew");
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
