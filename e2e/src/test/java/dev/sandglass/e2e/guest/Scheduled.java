package dev.sandglass.e2e.guest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Schedules a task for an hour later, says so once the executor sleeps, and then prints how long the delay was. */
public final class Scheduled {
    private Scheduled() {}

    public static void main(String[] arguments) throws ExecutionException, InterruptedException, IOException {
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
        Thread worker = executor.submit(Thread::currentThread).get();
        Path stat = executor.submit(() -> Path.of("/proc/thread-self/stat").toRealPath())
                .get();

        long start = System.nanoTime();
        Future<Long> ran = executor.schedule(System::nanoTime, 1, TimeUnit.HOURS);
        while (worker.getState() != Thread.State.TIMED_WAITING
                || !Files.readString(stat).contains(") S ")) {
            Thread.sleep(10);
        }
        System.out.println("scheduled");
        System.out.println(Duration.ofNanos(ran.get() - start));
        executor.shutdown();
    }
}
