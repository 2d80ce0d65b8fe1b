package dev.sandglass.node.process;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A limit on waiting, on the monotonic clock. */
public final class Deadline {
    private static final long BRIEF_PAUSE_NANOS = 100_000;

    private final long endNanos;

    private Deadline(long endNanos) {
        this.endNanos = endNanos;
    }

    public static Deadline after(Duration duration) {
        return new Deadline(System.nanoTime() + duration.toNanos());
    }

    /** Zero once it has passed. */
    public Duration left() {
        return Duration.ofNanos(Math.max(0, endNanos - System.nanoTime()));
    }

    public boolean hasPassed() {
        return System.nanoTime() - endNanos >= 0;
    }

    /** Sleeps before another try, and returns false instead when there is no time for one. */
    public boolean sleepBeforeRetry(Duration interval) throws InterruptedIOException {
        if (hasPassed()) {
            return false;
        }
        sleep(interval);
        return true;
    }

    /** The same with a pause of a tenth of a millisecond, which is shorter than any sleep of Java 17. */
    public boolean pauseBeforeRetry() throws InterruptedIOException {
        pause();
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
        return !hasPassed();
    }

    public static void pause() {
        LockSupport.parkNanos(BRIEF_PAUSE_NANOS);
    }

    public static void sleep(Duration duration) throws InterruptedIOException {
        try {
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** Closes a channel at the deadline, which is the only timeout that a blocking channel has. */
    public void closes(Channel channel) {
        CompletableFuture.delayedExecutor(endNanos - System.nanoTime(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> {
                    try {
                        channel.close();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    /** What an interrupted wait throws. It leaves the thread interrupted, which only a stop of the agent does. */
    public static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("the agent is stopping");
    }
}
