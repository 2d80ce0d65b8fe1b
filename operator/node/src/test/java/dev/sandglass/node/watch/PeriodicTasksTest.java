package dev.sandglass.node.watch;

import static org.awaitility.Awaitility.await;

import dev.sandglass.node.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PeriodicTasksTest {
    @Test
    void taskGoesOnAfterItsFailuresWhileOthersHang() {
        AtomicInteger rounds = new AtomicInteger();
        try (PeriodicTasks tasks = new PeriodicTasks(Duration.ZERO)) {
            for (int i = 0; i < 8; i++) {
                tasks.repeat("hanging task", Duration.ofMillis(1), () -> Deadline.sleep(Duration.ofHours(1)));
            }
            tasks.repeat("failing task", Duration.ofMillis(10), () -> {
                if (rounds.incrementAndGet() < 3) {
                    throw new IOException("not yet");
                }
            });

            await().atMost(Duration.ofMinutes(1)).until(() -> rounds.get() > 3);
        }
    }
}
