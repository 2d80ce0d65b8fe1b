package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/** Which snapshots are in use, so that their files are not deleted, and only one thread at a time works on each. */
final class SnapshotLocks {
    interface Work<T> {
        T run() throws IOException;
    }

    private static final class Entry {
        final ReentrantLock turn = new ReentrantLock();
        int users;
    }

    private final Map<SnapshotId, Entry> locks = new HashMap<>();

    synchronized void take(SnapshotId id) {
        locks.computeIfAbsent(id, key -> new Entry()).users++;
    }

    synchronized void release(SnapshotId id) {
        if (--lockOf(id).users == 0) {
            locks.remove(id);
        }
    }

    synchronized boolean isHeld(SnapshotId id) {
        return locks.containsKey(id);
    }

    private synchronized Entry lockOf(SnapshotId id) {
        return Objects.requireNonNull(locks.get(id));
    }

    /** Waits for its turn at a snapshot that the caller holds. */
    <T> T inTurn(SnapshotId id, Work<T> work) throws IOException {
        ReentrantLock turn = lockOf(id).turn;
        turn.lock();
        try {
            return work.run();
        } finally {
            turn.unlock();
        }
    }

    /** Deletes a snapshot from a directory, unless it is in use. Whoever comes for it meanwhile waits for the end. */
    void removeIfIdle(SnapshotId id, SnapshotDirectory directory) throws IOException {
        ReentrantLock turn;
        synchronized (this) {
            if (isHeld(id)) {
                return;
            }
            take(id);
            turn = lockOf(id).turn;
            turn.lock();
        }
        try {
            directory.remove(id);
        } finally {
            turn.unlock();
            release(id);
        }
    }
}
