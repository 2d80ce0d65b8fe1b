package dev.sandglass.node.watch;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a job for each key that is added: one at a time for a key, and again after a failure, for as long as it takes. */
public final class WorkQueue<K> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkQueue.class);
    private static final long FIRST_RETRY_MILLIS = 200;
    private static final long LONGEST_RETRY_MILLIS = 15_000;
    private static final long IDLE_THREAD_SECONDS = 30;

    /** Brings one key to its wanted state. */
    public interface Job<K> {
        void run(K key) throws IOException;
    }

    private final Job<K> job;
    private final ScheduledThreadPoolExecutor workers;
    private final Set<K> due = new HashSet<>();
    private final Set<K> running = new HashSet<>();
    private final Map<K, Long> retryMillis = new HashMap<>();
    private final Map<K, Future<?>> timers = new HashMap<>();

    public WorkQueue(int threads, Job<K> job) {
        this.job = job;
        this.workers = new ScheduledThreadPoolExecutor(threads);
        workers.setKeepAliveTime(IDLE_THREAD_SECONDS, TimeUnit.SECONDS);
        workers.allowCoreThreadTimeOut(true);
        workers.setRemoveOnCancelPolicy(true);
    }

    public synchronized void add(K key) {
        if (due.add(key) && !running.contains(key)) {
            start(key);
        }
    }

    /** For a job that knows when it is due again. Its next run forgets that. */
    public synchronized void addAfter(K key, Duration delay) {
        if (!workers.isShutdown()) {
            cancelTimer(key);
            timers.put(key, workers.schedule(() -> add(key), delay.toMillis(), TimeUnit.MILLISECONDS));
        }
    }

    private void cancelTimer(K key) {
        Optional.ofNullable(timers.remove(key)).ifPresent(timer -> timer.cancel(false));
    }

    private void start(K key) {
        if (!workers.isShutdown()) {
            workers.execute(() -> work(key));
        }
    }

    private void work(K key) {
        synchronized (this) {
            due.remove(key);
            running.add(key);
            cancelTimer(key);
        }
        boolean succeeded = false;
        try {
            job.run(key);
            succeeded = true;
        } catch (IOException | RuntimeException e) {
            LOG.warn("Work on {} failed and will be tried again: {}", key, e.toString());
        } finally {
            finish(key, succeeded);
        }
    }

    private synchronized void finish(K key, boolean succeeded) {
        running.remove(key);

        if (succeeded) {
            retryMillis.remove(key);
        }
        if (due.contains(key)) {
            start(key);
        } else if (!succeeded) {
            long delay = retryMillis.merge(
                    key, FIRST_RETRY_MILLIS, (last, first) -> Math.min(2 * last, LONGEST_RETRY_MILLIS));
            addAfter(key, Duration.ofMillis(delay));
        }
    }

    @Override
    public synchronized void close() {
        workers.shutdownNow();
    }
}
