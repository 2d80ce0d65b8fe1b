package dev.sandglass.controller.clock;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.Round;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides a clock's next order.
 *
 * <p>An edit takes two. The first holds all followers, and the second moves them once every node has answered. So no follower
 * reads the old time after it has heard from one that has the new.
 *
 * @param round how far the nodes have come with the last order
 * @param nodes those that have followers
 */
record Orders(ClockOrder last, Round round, Collection<NodeProgress> nodes, Instant now) {
    /** How long followers are held for a node that does not answer. */
    static final Duration PATIENCE = Duration.ofSeconds(2);

    /** A hold of this age, as after a crash of the controller, may have run out before the edit gets there. */
    private static final Duration STALE = ClockOrder.LONGEST_HOLD.minusSeconds(1);

    /** What a node's readings may be ahead of its clock. */
    private static final Duration MARGIN = Duration.ofMillis(5);

    static ClockOrder first(ClockRequest asked, Instant now) {
        ClockOrder none =
                new ClockOrder(0, now.toString(), false, 0, "", null, 0, now.toString(), now.toString(), 0, 0, 0, 0, 0);
        return new Orders(none, Round.of(none, List.of()), List.of(), now).applying(asked);
    }

    /** Takes null for a spec that is refused, which leaves the clock on its way. */
    ClockOrder next(@Nullable ClockRequest asked) {
        boolean isEdited = asked != null && !fulfils(asked);
        if (last.holds() && age().compareTo(STALE) < 0) {
            if (isAwaited() && age().compareTo(PATIENCE) < 0) {
                return last;
            }
            return asked == null ? same(false, round.advanced()) : applying(asked);
        }
        if (isEdited && asked != null && nodes.isEmpty()) {
            return applying(asked);
        }
        if (isEdited || last.holds()) {
            return same(isEdited, round.advanced());
        }
        return last.takesSteps() && (round.finished() || nodes.isEmpty()) ? same(false, last.advance()) : last;
    }

    /** Throws {@link InvalidValueException} if the edit would take the date out of range. */
    void check(ClockRequest asked) {
        Duration advance = asked.effectiveSteering().advance();
        Instant date =
                (isSet(asked) ? asked.wall().dateAt(now) : last.baseLine().dateAt(now)).plus(advance);
        if (advance.toNanos() > last.advance() && !Timeline.canShow(date)) {
            throw new InvalidValueException("spec.advance would take the date to "
                    + date.truncatedTo(ChronoUnit.SECONDS) + ", past 2261; write a smaller one, or a new reset");
        }
    }

    private boolean fulfils(ClockRequest asked) {
        Steering steering = asked.effectiveSteering();
        return !isSet(asked)
                && steering.rate().millionths() == last.rateMillionths()
                && steering.advance().toNanos() == last.advance()
                && (last.advanced() == last.advance()
                        || (stepOf(steering) == last.step()
                                && steering.stepTimeout().toNanos() == last.stepTimeout()));
    }

    private boolean isSet(ClockRequest asked) {
        String reset = asked.effectiveSteering().reset();
        return !AppliedClock.summaryOf(asked.options()).equals(last.beginning())
                || (reset != null && !reset.equals(last.reset()));
    }

    private ClockOrder applying(ClockRequest asked) {
        Steering steering = asked.effectiveSteering();
        boolean isSet = isSet(asked);
        Timeline base = last.baseLine();
        if (isSet || !steering.rate().equals(base.rate())) {
            Instant at = anchor();
            base = new Timeline(at, isSet ? asked.wall().dateAt(at) : base.dateAt(at), steering.rate());
        }
        long advance = steering.advance().toNanos();
        long done = isSet ? 0 : round.advanced();
        boolean takesSteps = steering.step() != null && advance > done && !nodes.isEmpty();
        return new ClockOrder(
                last.number() + 1,
                now.toString(),
                false,
                awaitedFrom(),
                AppliedClock.summaryOf(asked.options()),
                steering.reset() == null ? last.reset() : steering.reset(),
                last.sets() + (isSet || advance < done ? 1 : 0),
                base.at().toString(),
                base.date().toString(),
                steering.rate().millionths(),
                takesSteps ? done : advance,
                advance,
                stepOf(steering),
                steering.stepTimeout().toNanos());
    }

    private ClockOrder same(boolean holds, long advanced) {
        return new ClockOrder(
                last.number() + 1,
                now.toString(),
                holds,
                holds ? last.awaitedFrom() : awaitedFrom(),
                last.beginning(),
                last.reset(),
                last.sets(),
                last.at(),
                last.base(),
                last.rateMillionths(),
                advanced,
                last.advance(),
                last.step(),
                last.stepTimeout());
    }

    /** After the last reading on any node, whose clock may be ahead of the controller's. One that is far ahead is wrong. */
    private Instant anchor() {
        return nodes.stream()
                .filter(node -> last.holds() && node.order() == last.number())
                .flatMap(node -> instant(node.heldAt()).stream())
                .map(held -> held.plus(MARGIN))
                .filter(held -> held.isAfter(now) && held.isBefore(now.plus(PATIENCE)))
                .max(Comparator.naturalOrder())
                .orElse(now);
    }

    private boolean isAwaited() {
        return nodes.stream()
                .anyMatch(node ->
                        node.order() >= last.awaitedFrom() && (node.order() < last.number() || node.heldAt() == null));
    }

    private long awaitedFrom() {
        return last.holds() && isAwaited() ? last.number() : last.awaitedFrom();
    }

    private Duration age() {
        return Duration.between(Instant.parse(last.issuedAt()), now);
    }

    private static long stepOf(Steering steering) {
        return steering.step() == null ? 0 : steering.step().toNanos();
    }

    private static Optional<Instant> instant(@Nullable String text) {
        try {
            return Optional.ofNullable(text).map(Instant::parse).filter(Timeline::canShow);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
