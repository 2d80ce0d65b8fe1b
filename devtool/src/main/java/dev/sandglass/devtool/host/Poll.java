package dev.sandglass.devtool.host;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/** Waits for a condition. Unlike Awaitility it starts no thread, and passes an IOException on as it is. */
public final class Poll {
    /** How many times longer than usual to wait for anything, as an emulated node needs. */
    public static final int SLOWDOWN = Integer.getInteger("sandglass.slowdown", 1);

    private static final Duration PATIENCE = Duration.ofMinutes(5).multipliedBy(SLOWDOWN);

    private Poll() {}

    /** Something that may not hold yet. */
    public interface Condition {
        boolean holds() throws IOException;
    }

    public static void until(String what, Condition condition) throws IOException {
        long start = System.nanoTime();
        while (!condition.holds()) {
            Duration waited = Duration.ofNanos(System.nanoTime() - start);
            if (waited.compareTo(PATIENCE) > 0) {
                throw new Failure("waited %d s in vain for %s".formatted(waited.toSeconds(), what));
            }
            try {
                Thread.sleep(Math.min(500, 20 + waited.toMillis() / 4));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while waiting for " + what);
            }
        }
    }
}
