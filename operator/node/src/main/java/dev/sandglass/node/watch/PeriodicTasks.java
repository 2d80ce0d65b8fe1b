package dev.sandglass.node.watch;

import dev.sandglass.node.io.Causes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats work that no watch calls for. Each task has its own thread, so one that hangs delays no other. */
public final class PeriodicTasks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

    public interface Task {
        void run() throws IOException;
    }

    private final Duration firstAfter;
    private final List<ExecutorService> threads = new ArrayList<>();

    public PeriodicTasks(Duration firstAfter) {
        this.firstAfter = firstAfter;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor, and logs its own failures.
    public void repeat(String name, Duration interval, Task task) {
        Runnable logged = () -> {
            try {
                task.run();
            } catch (IOException | RuntimeException e) {
                LOG.warn("The {} failed and will be tried again: {}", name, Causes.of(e));
            }
        };
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        threads.add(thread);
        thread.scheduleWithFixedDelay(logged, firstAfter.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        threads.forEach(ExecutorService::shutdownNow);
    }
}
