package dev.sandglass.node.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WorkQueueTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Test
    void failedJobIsRetriedUntilItSucceeds() {
        AtomicInteger runs = new AtomicInteger();
        try (WorkQueue<String> queue = new WorkQueue<>(2, key -> {
            if (runs.incrementAndGet() < 3) {
                throw new IOException("not yet");
            }
        })) {
            queue.add("a");

            await().atMost(PATIENCE).until(() -> runs.get() == 3);
        }
    }

    @Test
    void keyAddedWhileItsJobRunsIsRunOnceMoreAfterwards() {
        List<String> log = new CopyOnWriteArrayList<>();
        Semaphore gate = new Semaphore(0);
        try (WorkQueue<String> queue = new WorkQueue<>(4, key -> {
            log.add("start " + key);
            if (key.equals("a")) {
                gate.acquireUninterruptibly();
            }
            log.add("end " + key);
        })) {
            queue.add("a");
            await().atMost(PATIENCE).until(() -> log.contains("start a"));
            queue.add("a");
            queue.add("a");
            queue.add("b");
            await().atMost(PATIENCE).until(() -> log.contains("end b"));
            gate.release(9);

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(log)
                            .containsExactly("start a", "start b", "end b", "end a", "start a", "end a"));
        }
    }

    @Test
    void jobThatKnowsWhenItIsDueRunsAgainThen() throws InterruptedException {
        CountDownLatch runs = new CountDownLatch(1);
        try (WorkQueue<String> timed = new WorkQueue<>(1, key -> runs.countDown())) {
            timed.addAfter("a", Duration.ofMillis(1));

            assertThat(runs.await(1, TimeUnit.MINUTES)).isTrue();
        }
    }
}
