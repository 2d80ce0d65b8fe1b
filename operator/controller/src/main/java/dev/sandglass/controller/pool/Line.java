package dev.sandglass.controller.pool;

import java.util.Collections;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The leases that wait, in order of creation. Those at the front, for which the pool's size has room, are admitted. */
final class Line {
    private final NavigableSet<Lease> admitted = new TreeSet<>(Lease.IN_ORDER);
    private final NavigableSet<Lease> beyond = new TreeSet<>(Lease.IN_ORDER);

    void add(Lease lease) {
        boolean ahead = !admitted.isEmpty() && Lease.IN_ORDER.compare(lease, admitted.last()) <= 0;
        (ahead ? admitted : beyond).add(lease);
    }

    void remove(Lease lease) {
        admitted.remove(lease);
        beyond.remove(lease);
    }

    Optional<Lease> first() {
        return admitted.stream().findFirst().or(() -> beyond.stream().findFirst());
    }

    /** Admits that many, and tells of each that changes sides. */
    void admit(int places, Consumer<Lease> moved) {
        while (admitted.size() > Math.max(places, 0)) {
            move(admitted.last(), admitted, beyond, moved);
        }
        while (admitted.size() < places && !beyond.isEmpty()) {
            move(beyond.first(), beyond, admitted, moved);
        }
    }

    boolean isBeyondSize(Lease lease) {
        return beyond.contains(lease);
    }

    Set<Lease> admitted() {
        return Collections.unmodifiableSet(admitted);
    }

    int size() {
        return admitted.size() + beyond.size();
    }

    private static void move(Lease lease, Set<Lease> from, Set<Lease> to, Consumer<Lease> moved) {
        from.remove(lease);
        to.add(lease);
        moved.accept(lease);
    }
}
