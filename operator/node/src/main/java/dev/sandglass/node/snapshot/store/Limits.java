package dev.sandglass.node.snapshot.store;

import java.util.Comparator;
import java.util.stream.Stream;

/** How much snapshots may take. */
record Limits(Size perSnapshot, Size perNamespace, Size reserve) {
    /** The most that one capture may hold, and what to say when it holds more. */
    record Allowance(long bytes, String refusal) {}

    /**
     * The tightest of the limits.
     *
     * @param others what the namespace's other snapshots and captures take
     * @param room the disk's free space, with what this capture has already written
     */
    Allowance allowance(String namespace, long others, long room) {
        return Stream.of(
                        new Allowance(
                                perSnapshot.bytes(),
                                "the snapshot is larger than %s, the limit for one; raise the Helm value snapshots.maxSize"
                                        .formatted(perSnapshot.text())),
                        new Allowance(
                                perNamespace.bytes() - others,
                                ("the snapshots of namespace %s would take more than their limit of %s; delete some,"
                                                + " or raise the Helm value snapshots.maxSizePerNamespace")
                                        .formatted(namespace, perNamespace.text())),
                        new Allowance(room - reserve.bytes(), diskRefusal()))
                .min(Comparator.comparingLong(Allowance::bytes))
                .orElseThrow();
    }

    String diskRefusal() {
        return ("the snapshot would leave less than %s free on the node's disk; make room there,"
                        + " or lower the Helm value snapshots.diskReserve")
                .formatted(reserve.text());
    }
}
