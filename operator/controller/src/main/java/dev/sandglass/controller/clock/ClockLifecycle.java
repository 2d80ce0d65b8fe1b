package dev.sandglass.controller.clock;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.Round;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.sharedclock.SharedClockSpec;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Verdict;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides a SandboxClock's status, from its spec and its last status. It calls nothing. */
final class ClockLifecycle {
    /** Steps, and the nodes' answers one by one, are told no more often. */
    private static final Duration BETWEEN_WRITES = Duration.ofSeconds(1);

    /**
     * What to write, and when to decide again even if nothing changes.
     *
     * @param status null if nothing is to be written now. It has only the nodes that are to stay
     */
    record Decision(
            @Nullable SharedClockStatus status,
            Verdict verdict,
            boolean hasFollowers,
            @Nullable Instant expiry,
            @Nullable Instant due) {}

    private final SandboxClock clock;
    private final SharedClockStatus previous;
    private final Map<String, NodeProgress> nodes;
    private final Instant now;

    private @Nullable Verdict refusal;
    private @Nullable Duration ttl;

    private ClockLifecycle(SandboxClock clock, Predicate<String> mayHaveFollowers, Instant now) {
        this.clock = clock;
        this.previous = clock.readStatus();
        this.now = now;
        nodes = new TreeMap<>(previous.nodes());
        nodes.entrySet().removeIf(node -> node.getValue().followers() <= 0 || !mayHaveFollowers.test(node.getKey()));
    }

    static Decision decide(SandboxClock clock, Predicate<String> mayHaveFollowers, Instant now) {
        return new ClockLifecycle(clock, mayHaveFollowers, now).decide();
    }

    private Decision decide() {
        ClockOrder last = previous.order();
        Orders orders = last == null
                ? null
                : new Orders(last, Round.of(last, previous.nodes().values()), nodes.values(), now);
        ClockRequest asked = check(orders);
        ClockOrder order = orders != null ? orders.next(asked) : asked == null ? null : Orders.first(asked, now);
        if (order == null) {
            return report(null, Objects.requireNonNull(refusal));
        }
        FollowerStates states =
                new FollowerStates(order, Round.of(order, previous.nodes().values()), nodes);
        BigDecimal told = Objects.requireNonNullElse(previous.advancedSeconds(), BigDecimal.ZERO);
        boolean hasMoved = advancedSeconds(states).doubleValue() != told.doubleValue() || !order.equals(last);
        return report(states, refusal == null ? states.verdict(hasMoved, now) : refusal);
    }

    /** Null if the spec is refused. */
    private @Nullable ClockRequest check(@Nullable Orders orders) {
        try {
            SharedClockSpec spec = clock.readSpec();
            ttl = Lifetimes.limit("spec.ttl", spec.ttl());
            ClockRequest asked = spec.check(now);
            if (orders != null) {
                orders.check(asked);
            }
            return asked;
        } catch (InvalidValueException | InvalidSpecException e) {
            refusal = Verdict.ofRefusal(e);
            return null;
        }
    }

    private Decision report(@Nullable FollowerStates states, Verdict verdict) {
        Renewal renewal = Lifetimes.renewal(clock, previous.renewal(), now);
        Instant expiry = Lifetimes.expiry(Lifetimes.instant(clock.getMetadata().getCreationTimestamp()), renewal, ttl);
        Function<@Nullable String, SharedClockStatus> writtenAt = at -> status(states, verdict, renewal, expiry, at);
        SharedClockStatus status = writtenAt.apply(previous.writtenAt());
        Instant allowed = Lifetimes.after(Lifetimes.instant(previous.writtenAt()), BETWEEN_WRITES);
        boolean isUrgent = !Objects.equals(status.order(), previous.order())
                || !clock.statusIsCurrent()
                || isInStep(status) != isInStep(previous);
        boolean differs = !status.equals(previous);
        boolean writes = differs && (isUrgent || allowed == null || !now.isBefore(allowed));
        // Steps that stall send no event, so each word of progress is looked at again.
        Instant again = writes ? now.plus(BETWEEN_WRITES) : allowed;
        Instant overdue =
                states != null && states.lagging() > 0 && states.overdueAt().isAfter(now) ? states.overdueAt() : null;
        return new Decision(
                writes ? writtenAt.apply(Lifetimes.timestamp(now)) : null,
                verdict,
                !nodes.isEmpty(),
                expiry,
                Lifetimes.earliest(
                        Stream.of(differs ? again : null, overdue, clock.isMarkedForDeletion() ? null : expiry)));
    }

    private SharedClockStatus status(
            @Nullable FollowerStates states,
            Verdict verdict,
            @Nullable Renewal renewal,
            @Nullable Instant expiry,
            @Nullable String writtenAt) {
        Optional<FollowerStates> begun = Optional.ofNullable(states);
        Optional<Timeline> line = begun.map(known ->
                known.order().baseLine().plus(Duration.ofNanos(known.round().advanced())));
        BigDecimal rate = line.map(known -> known.rate().toNumber()).orElse(null);
        BigDecimal advanced = begun.map(ClockLifecycle::advancedSeconds).orElse(null);
        return new SharedClockStatus(
                line.map(known -> known.date().toString()).orElse(null),
                line.map(known -> known.at().toString()).orElse(null),
                rate,
                advanced,
                begun.map(known -> AppliedClock.summary(known.order().beginning(), advanced, rate))
                        .orElse(null),
                begun.map(FollowerStates::followers).orElse(0),
                begun.map(known -> known.followers() - known.lagging()).orElse(0),
                renewal,
                Lifetimes.timestamp(expiry),
                writtenAt,
                begun.map(FollowerStates::order).orElse(null),
                nodes,
                clock.generation(),
                new Conditions(clock, verdict, now).toList());
    }

    private static boolean isInStep(SharedClockStatus status) {
        return Objects.equals(status.synchronizedFollowers(), status.followers());
    }

    private static BigDecimal advancedSeconds(FollowerStates states) {
        return Durations.toSeconds(Duration.ofNanos(states.round().advanced()));
    }
}
