package dev.sandglass.client.internal.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ExecSocketTest {
    private final ExecSocket exec = new ExecSocket(Duration.ofMillis(1));

    @Test
    void silenceIsBrokenUntilADroppedConnectionShows() throws InterruptedException {
        Line line = new Line(0);

        assertThat(exec.next(line, Long.MAX_VALUE)).isInstanceOf(ExecSocket.Closed.class);
        assertThat(line.sent).hasSize(3).containsOnly(ByteBuffer.wrap(new byte[] {ExecSocket.Message.STDOUT}));
    }

    @Test
    void inputThatIsNotReadDoesNotHoldUpTheWait() throws InterruptedException {
        Line line = new Line(1);
        exec.feed(line, stdin -> stdin.write(0));
        line.awaited.await();
        try {
            assertThat(exec.next(line, Duration.ofMillis(20).toNanos())).isNull();
            assertThat(line.sent).isEmpty();
        } finally {
            exec.close(line);
        }
    }

    /** It is found to be dead at the third write. */
    private static final class Line implements WebSocket {
        private final List<ByteBuffer> sent = new ArrayList<>();
        private final CountDownLatch awaited = new CountDownLatch(1);
        private final long backlog;

        Line(long backlog) {
            this.backlog = backlog;
        }

        @Override
        public boolean send(ByteBuffer message) {
            sent.add(message);
            return sent.size() < 3;
        }

        @Override
        public boolean sendClose(int code, String reason) {
            return true;
        }

        @Override
        public long queueSize() {
            awaited.countDown();
            return backlog;
        }

        @Override
        public void request() {}
    }
}
