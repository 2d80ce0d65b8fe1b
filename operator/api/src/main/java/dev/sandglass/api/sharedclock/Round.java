package dev.sandglass.api.sharedclock;

import java.util.Collection;
import java.util.List;

/**
 * How far the nodes have come with an order's steps. Each node works that out from the votes of all, so a step costs one
 * write for each node, and needs no controller.
 *
 * <p>A node votes once in each round, when its followers are idle. It votes quiet if none of them has sent a packet since
 * its last vote. If all do, no request is in flight, and the next round is a step further on. Otherwise it is at the same
 * date.
 *
 * @param advanced how much is skipped in this round, in nanoseconds
 * @param finished whether all have had their time for the last step
 */
public record Round(long number, long advanced, boolean finished) {
    /** Takes the entries of a clock's {@code status.nodes}. */
    public static Round of(ClockOrder order, Collection<NodeProgress> nodes) {
        long latest = 1;
        long furthest = order.advanced();
        for (NodeProgress node : nodes) {
            if (node.order() == order.number()) {
                latest = Math.max(latest, node.round());
                furthest = Math.max(furthest, Math.min(node.advanced(), order.advance()));
            }
        }
        return new Round(latest, furthest, false)
                .after(
                        order,
                        nodes.stream().filter(node -> node.followers() > 0).toList());
    }

    private Round after(ClockOrder order, List<NodeProgress> voters) {
        if (!order.takesSteps()
                || voters.isEmpty()
                || !voters.stream().allMatch(node -> node.hasVoted(order, number))) {
            return this;
        }
        if (!voters.stream().allMatch(node -> node.quiet() && node.advanced() == advanced)) {
            return new Round(number + 1, advanced, false);
        }
        return advanced == order.advance()
                ? new Round(number, advanced, true)
                : new Round(number + 1, advanced + Math.min(order.step(), order.advance() - advanced), false);
    }
}
