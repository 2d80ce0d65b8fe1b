package dev.sandglass.node.storage;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/** Which snapshots are in use, so that their files are not deleted, and only one thread at a time works on each. */
final class Holds {
    interface Work<T> {
        T run() throws IOException;
    }

    private static final class Hold {
        final ReentrantLock turn = new ReentrantLock();
        int users;
    }

    private final Map<SnapshotId, Hold> holds = new HashMap<>();

    synchronized void take(SnapshotId id) {
        holds.computeIfAbsent(id, key -> new Hold()).users++;
    }

    synchronized void release(SnapshotId id) {
        if (--holdOf(id).users == 0) {
            holds.remove(id);
        }
    }

    synchronized boolean isHeld(SnapshotId id) {
        return holds.containsKey(id);
    }

    private synchronized Hold holdOf(SnapshotId id) {
        return Objects.requireNonNull(holds.get(id));
    }

    /** Waits for its turn at a snapshot that the caller holds. */
    <T> T inTurn(SnapshotId id, Work<T> work) throws IOException {
        ReentrantLock turn = holdOf(id).turn;
        turn.lock();
        try {
            return work.run();
        } finally {
            turn.unlock();
        }
    }

    /** Deletes a snapshot from a shelf, unless it is in use. Whoever comes for it meanwhile waits for the end. */
    void removeIfIdle(SnapshotId id, Shelf shelf) throws IOException {
        ReentrantLock turn;
        synchronized (this) {
            if (isHeld(id)) {
                return;
            }
            take(id);
            turn = holdOf(id).turn;
            turn.lock();
        }
        try {
            shelf.remove(id);
        } finally {
            turn.unlock();
            release(id);
        }
    }
}
