package dev.sandglass.node.watch;

import static org.awaitility.Awaitility.await;

import dev.sandglass.node.host.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ChoresTest {
    @Test
    void choreGoesOnAfterItsFailuresWhileOthersHang() {
        AtomicInteger rounds = new AtomicInteger();
        try (Chores chores = new Chores(Duration.ZERO)) {
            for (int i = 0; i < 8; i++) {
                chores.repeat("hanging chore", Duration.ofMillis(1), () -> Deadline.sleep(Duration.ofHours(1)));
            }
            chores.repeat("failing chore", Duration.ofMillis(10), () -> {
                if (rounds.incrementAndGet() < 3) {
                    throw new IOException("not yet");
                }
            });

            await().atMost(Duration.ofMinutes(1)).until(() -> rounds.get() > 3);
        }
    }
}
