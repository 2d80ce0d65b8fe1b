package dev.sandglass.controller.clock;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.Round;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Tells how far a clock's followers have come with an order.
 *
 * @param nodes those that have followers, by name
 */
record FollowerStates(ClockOrder order, Round round, Map<String, NodeProgress> nodes) {
    int followers() {
        return nodes.values().stream().mapToInt(NodeProgress::followers).sum();
    }

    int lagging() {
        return nodes.values().stream()
                .mapToInt(node -> isBehind(node) ? node.followers() : node.lagging())
                .sum();
    }

    /** Steps that have not moved since the last verdict name those that they wait for. */
    Verdict verdict(boolean hasMoved, Instant now) {
        if (lagging() > 0) {
            boolean isOverdue =
                    !now.isBefore(overdueAt()) || nodes.values().stream().anyMatch(node -> node.lagging() > 0);
            return isOverdue
                    ? Reason.FOLLOWERS_LAG.because(each(node -> isBehind(node) || node.lagging() > 0, this::whyLagging))
                    : Reason.SYNCHRONIZING.because("Waiting for " + each(this::isBehind, FollowerStates::all));
        }
        if (!order.takesSteps()) {
            return Reason.SYNCHRONIZED.because("All followers are on the clock");
        }
        String awaited = hasMoved ? "" : each(node -> !node.hasVoted(order, round.number()), FollowerStates::all);
        return Reason.ADVANCING.because("Advanced by " + Durations.format(Duration.ofNanos(round.advanced())) + " of "
                + Durations.format(Duration.ofNanos(order.advance()))
                + (awaited.isEmpty() ? "" : "; waiting for " + awaited));
    }

    Instant overdueAt() {
        return Instant.parse(order.issuedAt()).plus(Orders.PATIENCE);
    }

    /** No follower has an edit that is yet to be ordered. */
    private boolean isBehind(NodeProgress node) {
        return order.holds() || node.order() != order.number();
    }

    private String whyLagging(String name, NodeProgress node) {
        return isBehind(node)
                ? "No answer for " + all(name, node) + ", whose agent may be down"
                : "Not on the clock: " + pods(name, node, node.lagging()) + ", as " + node.problem();
    }

    private static String all(String name, NodeProgress node) {
        return pods(name, node, node.followers());
    }

    private static String pods(String name, NodeProgress node, int count) {
        List<String> named = node.pods().stream().limit(Math.max(0, count)).toList();
        String more = count > named.size() ? (named.isEmpty() ? "" : " and ") + (count - named.size()) + " more" : "";
        return String.join(", ", named) + more + " on the node " + name;
    }

    private String each(Predicate<NodeProgress> which, BiFunction<String, NodeProgress, String> words) {
        return nodes.entrySet().stream()
                .filter(node -> which.test(node.getValue()))
                .map(node -> words.apply(node.getKey(), node.getValue()))
                .collect(Collectors.joining("; "));
    }
}
