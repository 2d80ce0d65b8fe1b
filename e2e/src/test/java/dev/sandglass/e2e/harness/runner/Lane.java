package dev.sandglass.e2e.harness.runner;

import dev.sandglass.e2e.harness.TestCluster;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** A cluster, and the places for classes on it. It starts when the first needs it. */
final class Lane implements AutoCloseable {
    /** Tests mostly wait for guests, so more classes run at once than the machine has cores. */
    private static final int PLACES = 4;

    private final String name;
    private final String backEnd;
    private final Semaphore places = new Semaphore(PLACES, true);
    private TestCluster cluster;
    private RuntimeException failure;

    Lane(String name, String backEnd) {
        this.name = name;
        this.backEnd = backEnd;
    }

    /** Waits for one place, or for all. Closing the result gives them back. */
    AutoCloseable enter(boolean alone) throws InterruptedException {
        int wanted = alone ? PLACES : 1;
        places.acquire(wanted);
        return () -> places.release(wanted);
    }

    /** A cluster that cannot start is tried only once. */
    synchronized TestCluster cluster() {
        if (cluster == null && failure == null) {
            try {
                cluster = TestCluster.open(name, backEnd);
            } catch (IOException | RuntimeException e) {
                failure = new IllegalStateException("the cluster did not start", e);
            }
        }
        if (failure != null) {
            throw failure;
        }
        return cluster;
    }

    @Override
    public synchronized void close() throws IOException {
        if (cluster != null) {
            cluster.close();
        }
    }
}
