package dev.sandglass.node.follow;

import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.node.clock.Follower;
import dev.sandglass.node.clock.SharedLine;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.watch.PodId;
import dev.sandglass.node.watch.WorkQueue;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** All the SandboxClocks that sandboxes on this node follow. Each has a {@link Participant}, and one job at a time. */
public final class SharedClocks implements AutoCloseable {
    // A job can wait for a second, for a follower that does not answer.
    private static final int WORKERS = 32;

    /** A clock and its pods are often applied together. After this, it is for the kubelet to try again. */
    private static final Duration WAIT_FOR_CLOCK = Duration.ofSeconds(2);

    /** No event tells of a sandbox that outlives its pod and then ends, or of one that has caught up. */
    private static final Duration RECHECK = Duration.ofSeconds(2);

    private static final Duration POLL = Duration.ofMillis(20);

    /** Puts a sandbox that is to follow a clock on its present line. */
    public interface Start {
        void on(SharedLine line) throws IOException;
    }

    /** Tells whether a sandbox's kernel is still restoring memory. */
    public interface Restoring {
        boolean isUnderWay() throws IOException;
    }

    /** A sandbox that follows a clock, or is about to. */
    public record Newcomer(String id, PodId pod, Follower guest, Restoring restoring) {}

    private record Slot(Participant participant, Lock lock) {}

    private record Seat(PodId pod, ClockId clock) {}

    private interface Work<T> {
        T with(Participant participant) throws IOException;
    }

    private final String node;
    private final ClockApi api;
    private final WorkQueue<ClockId> queue = new WorkQueue<>(WORKERS, this::advance);
    private final Map<ClockId, Slot> slots = new ConcurrentHashMap<>();
    private final Map<String, Seat> bySandbox = new ConcurrentHashMap<>();
    private final Map<PodId, ClockId> waiting = new ConcurrentHashMap<>();
    private volatile Consumer<PodId> listener = pod -> {};

    public SharedClocks(KubernetesClient client, String node) {
        this.node = node;
        this.api = new ClockApi(client, node);
    }

    /**
     * Call it once the followers of the last agent are {@link #resume resumed}, or the node would report none.
     *
     * @param onChange hears of a pod whose clock has changed, or has come to exist
     */
    public void start(Consumer<PodId> onChange) {
        listener = onChange;
        api.start(id -> {
            if (slots.containsKey(id)
                    || api.find(id)
                            .filter(clock -> clock.readStatus().nodes().containsKey(node))
                            .isPresent()) {
                queue.add(id);
            }
            Map.copyOf(waiting).forEach((pod, awaited) -> {
                if (awaited.equals(id) && waiting.remove(pod, id)) {
                    onChange.accept(pod);
                }
            });
        });
    }

    /** Waits a little for the clock of a pod. If that throws, the listener hears of the pod when the clock next changes. */
    public void require(PodId pod, String clock) throws IOException {
        ClockId id = new ClockId(pod.namespace(), clock);
        waiting.put(pod, id);
        Deadline deadline = Deadline.after(WAIT_FOR_CLOCK);
        while (orderOf(id).isEmpty()) {
            if (!deadline.sleepBeforeRetry(POLL)) {
                waiting.put(pod, id);
                throw Participant.missing(id, api.find(id).isPresent());
            }
        }
        waiting.remove(pod);
    }

    /** Starts a sandbox on a clock, and keeps it there. Its follower is closed when it leaves, or if this fails. */
    public void join(Newcomer sandbox, String clock, Start start) throws IOException {
        ClockId id = new ClockId(sandbox.pod.namespace(), clock);
        try {
            with(id, participant -> {
                participant.admit(line -> {
                    sandbox.guest.checkReads(sandbox.restoring.isUnderWay());
                    start.on(line);
                });
                return seat(sandbox, id, participant);
            });
        } catch (IOException | RuntimeException e) {
            sandbox.guest.close();
            throw e;
        } finally {
            queue.add(id);
        }
    }

    /** Takes over a sandbox that is on the clock already. */
    public void resume(Newcomer sandbox, String clock) throws IOException {
        ClockId id = new ClockId(sandbox.pod.namespace(), clock);
        with(id, participant -> seat(sandbox, id, participant));
        queue.add(id);
    }

    private Seat seat(Newcomer sandbox, ClockId id, Participant participant) {
        participant.followers.add(sandbox);
        Seat seat = new Seat(sandbox.pod, id);
        bySandbox.put(sandbox.id, seat);
        return seat;
    }

    public boolean isFollower(String sandboxId) {
        return bySandbox.containsKey(sandboxId);
    }

    /** Whether its clock is in the middle of an edit, or of steps. */
    public boolean isMoving(String sandboxId) {
        return Optional.ofNullable(bySandbox.get(sandboxId))
                .flatMap(seat -> orderOf(seat.clock))
                .filter(order -> order.holds() || order.takesSteps())
                .isPresent();
    }

    /** It runs on along its last line. */
    public void leave(String sandboxId) throws IOException {
        Seat seat = bySandbox.remove(sandboxId);
        if (seat != null) {
            with(seat.clock, participant -> {
                participant.followers.remove(sandboxId);
                return seat;
            });
            queue.add(seat.clock);
        }
    }

    /** A sandbox of the pod may have ended, or have finished its restore. */
    public void podChanged(PodId pod, boolean exists) {
        if (!exists) {
            waiting.remove(pod);
        }
        bySandbox.values().stream().filter(seat -> seat.pod.equals(pod)).forEach(seat -> queue.add(seat.clock));
    }

    private Optional<ClockOrder> orderOf(ClockId id) {
        return api.find(id).map(clock -> clock.readStatus().order());
    }

    private void advance(ClockId id) throws IOException {
        with(id, participant -> {
                    Optional<Duration> next = participant
                            .advance()
                            .or(() -> Optional.of(RECHECK).filter(any -> !participant.followers.isEmpty()));
                    bySandbox
                            .entrySet()
                            .removeIf(entry -> entry.getValue().clock.equals(id)
                                    && !participant.followers.contains(entry.getKey()));
                    return next;
                })
                .ifPresent(delay -> queue.addAfter(id, delay));
    }

    /** A participant without followers is dropped, so one that was waited for may no longer be the clock's. */
    private <T> T with(ClockId id, Work<T> work) throws IOException {
        while (true) {
            Slot slot = slots.computeIfAbsent(
                    id,
                    any -> new Slot(
                            new Participant(id, node, api, pod -> listener.accept(pod)), new ReentrantLock(true)));
            slot.lock.lock();
            try {
                if (slot.equals(slots.get(id))) {
                    return work.with(slot.participant);
                }
            } finally {
                if (slot.participant.followers.isEmpty()) {
                    slots.remove(id, slot);
                }
                slot.lock.unlock();
            }
        }
    }

    @Override
    public void close() {
        api.close();
        queue.close();
        slots.values().forEach(slot -> {
            slot.lock.lock();
            try {
                slot.participant.followers.close();
            } finally {
                slot.lock.unlock();
            }
        });
    }
}
