package dev.sandglass.controller.pool;

import java.util.Collections;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The leases that wait, in order of creation. Those at the front, for which the pool's size has room, are admitted. */
final class LeaseQueue {
    private final NavigableSet<LeaseView> admitted = new TreeSet<>(LeaseView.IN_ORDER);
    private final NavigableSet<LeaseView> beyond = new TreeSet<>(LeaseView.IN_ORDER);

    void add(LeaseView lease) {
        boolean ahead = !admitted.isEmpty() && LeaseView.IN_ORDER.compare(lease, admitted.last()) <= 0;
        (ahead ? admitted : beyond).add(lease);
    }

    void remove(LeaseView lease) {
        admitted.remove(lease);
        beyond.remove(lease);
    }

    Optional<LeaseView> first() {
        return admitted.stream().findFirst().or(() -> beyond.stream().findFirst());
    }

    /** Admits that many, and tells of each that changes sides. */
    void admit(int places, Consumer<LeaseView> moved) {
        while (admitted.size() > Math.max(places, 0)) {
            move(admitted.last(), admitted, beyond, moved);
        }
        while (admitted.size() < places && !beyond.isEmpty()) {
            move(beyond.first(), beyond, admitted, moved);
        }
    }

    boolean isBeyondSize(LeaseView lease) {
        return beyond.contains(lease);
    }

    Set<LeaseView> admitted() {
        return Collections.unmodifiableSet(admitted);
    }

    int size() {
        return admitted.size() + beyond.size();
    }

    private static void move(LeaseView lease, Set<LeaseView> from, Set<LeaseView> to, Consumer<LeaseView> moved) {
        from.remove(lease);
        to.add(lease);
        moved.accept(lease);
    }
}
