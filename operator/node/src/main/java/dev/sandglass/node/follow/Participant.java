package dev.sandglass.node.follow;

import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.Round;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.node.clock.SharedLine;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.watch.PodId;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's part in one SandboxClock: it carries out the {@link ClockOrder}, and votes in each {@link Round} of its
 * steps. It remembers nothing that a restarted agent would miss. One thread uses it at a time.
 */
final class Participant {
    /** How long it waits for idle followers before it looks for a new order. */
    private static final Duration SLICE = Duration.ofMillis(50);

    /** How long followers stay held for a slower node. It doubles each time that was too short for one step. */
    private static final Duration FIRST_PATIENCE = Duration.ofMillis(100);

    private static final Duration MOST_PATIENCE = ClockOrder.LONGEST_HOLD.dividedBy(2);

    /** The clock, and where this node takes it to be. */
    private record View(SandboxClock clock, ClockOrder order, Round round) {
        SharedLine line() {
            return new SharedLine(clock.name(), era(), order.baseLine(), Duration.ofNanos(round.advanced()));
        }

        String era() {
            return clock.uid() + "/" + order.sets();
        }
    }

    final Followers followers = new Followers();

    private final ClockId id;
    private final String node;
    private final ClockStore store;
    private final Consumer<PodId> onArrival;

    private @Nullable View view;
    private Deadline turn = Deadline.after(Duration.ZERO);
    private Duration patience = FIRST_PATIENCE;
    private @Nullable Deadline heldForStep;
    private @Nullable Instant heldForEdit;
    private boolean hasMoved;

    /** While the API server is away, each try would hold the followers again. */
    private boolean lastVoteFailed;

    /** The listener hears of each follower when an edit or an advance is over. */
    Participant(ClockId id, String node, ClockStore store, Consumer<PodId> onArrival) {
        this.id = id;
        this.node = node;
        this.store = store;
        this.onArrival = onArrival;
    }

    /** The node is on record before the sandbox runs, so that no edit or step goes on without it. */
    void admit(SharedClocks.Start start) throws IOException {
        View now = look(false).orElseThrow(() -> missing(id, store.find(id).isPresent()));
        if (entry(now).filter(own -> own.followers() > 0).isEmpty()) {
            store.write(
                    now.clock,
                    new NodeProgress(now.order.number(), 0, now.round.advanced(), false, null, 1, 0, List.of(), null));
            now = look(true).orElseThrow(() -> missing(id, false));
        }
        start.on(now.line());
    }

    static NoSuchClockException missing(ClockId id, boolean exists) {
        return new NoSuchClockException(
                exists
                        ? "The SandboxClock " + id.name() + " has no date yet; see kubectl describe sbxclock "
                                + id.name()
                        : "There is no SandboxClock " + id.name() + " in the namespace " + id.namespace()
                                + "; the pod goes on once there is");
    }

    /** Does what is due, and returns when to come again even if the clock is not written meanwhile. */
    Optional<Duration> advance() throws IOException {
        followers.refresh();
        View now = look(false).orElse(null);
        if (now == null) {
            followers.resume(false);
            return Optional.empty();
        }
        if (followers.isEmpty()) {
            if (entry(now).filter(own -> own.followers() > 0).isPresent()) {
                tell(now, 0, false);
            }
            return Optional.empty();
        }
        // Reports on pods wait while the clock moves, even if it ends where it was.
        hasMoved |= followers.take(now.line()) || now.order.holds() || now.order.takesSteps();
        if (now.order.holds()) {
            return holdForEdit(now);
        }
        return now.order.takesSteps() ? step(now) : rest(now);
    }

    private Optional<Duration> holdForEdit(View now) throws IOException {
        if (heldForEdit != null && Instant.now().isAfter(heldForEdit.plus(ClockOrder.LONGEST_HOLD))) {
            // The controller is away, and will ask anew.
            followers.resume(false);
        } else {
            followers.hold();
            heldForEdit = Objects.requireNonNullElseGet(heldForEdit, Instant::now);
        }
        tell(now, 0, false);
        return Optional.empty();
    }

    private Optional<Duration> rest(View now) throws IOException {
        followers.resume(false);
        tell(now, 0, false);
        if (hasMoved) {
            hasMoved = false;
            followers.pods().forEach(onArrival);
        }
        return Optional.empty();
    }

    private Optional<Duration> step(View now) throws IOException {
        NodeProgress vote = entry(now)
                .filter(own -> own.hasVoted(now.order, now.round.number()) && own.advanced() == now.round.advanced())
                .orElse(null);
        // After the last step nothing changes, so there is nothing to hold for.
        boolean isLast = now.round.advanced() == now.order.advance();
        if (vote != null && vote.quiet() && !isLast) {
            return awaitOthers(now);
        }
        followers.resume(vote == null || !now.round.finished());
        if (vote != null) {
            tell(now, vote.round(), vote.quiet());
            return Optional.empty();
        }
        if (!turn.hasPassed() && !followers.awaitIdle(Deadline.after(SLICE))) {
            // The first vote would tell that the node has the order, but may be long in coming.
            if (entry(now)
                    .filter(own -> own.order() == now.order.number() && own.round() > 0)
                    .isEmpty()) {
                tell(now, 0, false);
            }
            return Optional.of(Duration.ZERO);
        }
        boolean quiet = (!followers.haveSent() || turn.hasPassed()) && !isLost(now) && !lastVoteFailed;
        if (quiet && !isLast) {
            followers.hold();
        }
        lastVoteFailed = true;
        tell(now, now.round.number(), quiet);
        lastVoteFailed = false;
        heldForStep = Deadline.after(patience);
        return Optional.of(Duration.ZERO);
    }

    /** Whether another node has voted against a step already, so that a hold would be in vain. */
    private boolean isLost(View now) {
        return store.find(id).orElse(now.clock).readStatus().nodes().values().stream()
                .anyMatch(other ->
                        other.followers() > 0 && other.hasVoted(now.order, now.round.number()) && !other.quiet());
    }

    /** The followers run on once the vote is taken back. The lock keeps that from crossing the vote that completes the round. */
    private Optional<Duration> awaitOthers(View now) throws IOException {
        if (heldForStep != null && !heldForStep.hasPassed()) {
            // One may have joined since the vote.
            followers.hold();
            return Optional.of(heldForStep.left());
        }
        if (!store.writeIfUnchanged(now.clock, progress(now, now.round.number(), false))) {
            return Optional.of(SLICE);
        }
        patience = Collections.min(List.of(patience.multipliedBy(2), MOST_PATIENCE));
        return Optional.of(Duration.ZERO);
    }

    private Optional<View> look(boolean hasJustJoined) {
        SandboxClock clock = store.find(id).orElse(null);
        ClockOrder order = clock == null ? null : clock.readStatus().order();
        if (clock == null || order == null) {
            return Optional.empty();
        }
        // The others may have ended the round just before this node was among the voters.
        Map<String, NodeProgress> nodes = new HashMap<>(clock.readStatus().nodes());
        if (hasJustJoined) {
            nodes.remove(node);
        }
        View last = view;
        View now = merge(last, new View(clock, order, Round.of(order, nodes.values())));
        boolean isNewOrder = last == null || !last.order.equals(order);
        if (last == null || isNewOrder || last.round.advanced() != now.round.advanced()) {
            turn = Deadline.after(Duration.ofNanos(order.stepTimeout()));
            patience = FIRST_PATIENCE;
        }
        if (last == null || isNewOrder || last.round.number() != now.round.number()) {
            followers.beginRound();
            heldForStep = null;
            heldForEdit = null;
        }
        view = now;
        return Optional.of(now);
    }

    /** A step that this node has taken stays taken, though a node that joins or an edit may hide the votes for it. */
    private static View merge(@Nullable View last, View seen) {
        boolean isSameOrder = last != null && last.order.equals(seen.order);
        if (last == null || !last.era().equals(seen.era()) || !(isSameOrder || seen.order.holds())) {
            return seen;
        }
        long number = isSameOrder ? Math.max(last.round.number(), seen.round.number()) : seen.round.number();
        long advanced = Math.max(last.round.advanced(), seen.round.advanced());
        return new View(seen.clock, seen.order, new Round(number, advanced, seen.round.finished()));
    }

    private Optional<NodeProgress> entry(View now) {
        return Optional.ofNullable(now.clock.readStatus().nodes().get(node));
    }

    private NodeProgress tell(View now, long round, boolean quiet) throws IOException {
        NodeProgress progress = progress(now, round, quiet);
        if (!entry(now).equals(Optional.of(progress))) {
            store.write(now.clock, progress);
        }
        return progress;
    }

    private NodeProgress progress(View now, long round, boolean quiet) {
        Map<String, String> lagging = followers.lagging(now.line());
        List<PodId> pods = followers.pods();
        return new NodeProgress(
                now.order.number(),
                round,
                now.round.advanced(),
                quiet,
                heldForEdit == null ? null : heldForEdit.toString(),
                pods.size(),
                lagging.size(),
                Stream.concat(
                                lagging.keySet().stream(),
                                pods.stream().map(PodId::name).sorted())
                        .distinct()
                        .limit(NodeProgress.MOST_NAMES)
                        .toList(),
                lagging.values().stream().findFirst().orElse(null));
    }
}
