package dev.sandglass.node.watch;

import dev.sandglass.node.host.Causes;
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

/** Repeats work that no watch calls for. Each chore has its own thread, so one that hangs delays no other. */
public final class Chores implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    public interface Chore {
        void run() throws IOException;
    }

    private final Duration firstAfter;
    private final List<ExecutorService> threads = new ArrayList<>();

    public Chores(Duration firstAfter) {
        this.firstAfter = firstAfter;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor, and logs its own failures.
    public void repeat(String name, Duration interval, Chore chore) {
        Runnable logged = () -> {
            try {
                chore.run();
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
