package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.http.WebSocket;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each message of the server's begins with its channel. */
@Timeout(120)
class ExecAttemptTest {
    private static final String SUCCESS = "\3{\"status\":\"Success\"}";
    private static final String EXIT_7 = "\377\377\377\370";

    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private final List<List<String>> dialed = new ArrayList<>();
    private final List<ExecSocket> listeners = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 100})
    void framesMayBeCutAnywhere(int size) throws Exception {
        String frames = "\0\0\0\3abc\0\0\0\2\377\0" + EXIT_7;
        List<String> messages = new ArrayList<>(List.of("\2\0\0\0\1e" + EXIT_7));
        for (int at = 0; at < frames.length(); at += size) {
            messages.add("\1" + frames.substring(at, Math.min(at + size, frames.length())));
        }
        messages.add(SUCCESS);

        assertThat(run(null, messages)).isEqualTo(new ExecAttempt.Exited(7));
        assertThat(stdout.toString(ISO_8859_1)).isEqualTo("abc\377\0");
        assertThat(stderr.toString(ISO_8859_1)).isEqualTo("e");
        assertThat(dialed).containsExactly(List.of("sandglass:tethered", "cat"));
    }

    @Test
    void exitIsToldBeforeKubernetesHasEndedTheExec() throws Exception {
        ExecAttempt attempt = attempt(null, List.of("\1" + EXIT_7, "\2" + EXIT_7));
        CountDownLatch closed = new CountDownLatch(1);

        assertThat(attempt.run(Long.MAX_VALUE)).isEqualTo(new ExecAttempt.Exited(7));
        attempt.onceClosed(closed::countDown);
        listeners.get(0).onMessage(new Sink(), ISO_8859_1.encode(SUCCESS));
        closed.await();

        assertThat(attempt.isOver()).as("the status was still read").isTrue();
    }

    @Test
    void successBeforeTheEndOfTheOutputIsNoExit() throws Exception {
        assertThat(run(null, List.of("\2" + EXIT_7, "\1\0\0\0\3abc", SUCCESS))).isInstanceOf(ExecAttempt.Status.class);
    }

    @Test
    void inputIsKeptIfTheNodeKnowsNoTether() throws Exception {
        CountDownLatch read = new CountDownLatch(1);

        assertThat(run(stdin -> read.countDown(), List.of("\3{\"status\":\"Failure\"}")))
                .isInstanceOf(ExecAttempt.Status.class);

        assertThat(dialed).hasSize(2);
        assertThat(read.await(200, TimeUnit.MILLISECONDS)).as("read").isFalse();
    }

    private ExecAttempt.Outcome run(Invocation.@Nullable Feed stdin, List<String> messages) throws Exception {
        return attempt(stdin, messages).run(Long.MAX_VALUE);
    }

    /** Each connection gets the messages. */
    private ExecAttempt attempt(Invocation.@Nullable Feed stdin, List<String> messages) {
        ExecAttempt.Connector server = (command, withStdin, terminal, listener) -> {
            dialed.add(command);
            listeners.add(listener);
            WebSocket socket = new Sink();
            messages.forEach(message -> listener.onMessage(socket, ISO_8859_1.encode(message)));
            return socket;
        };
        Invocation cat = new Invocation(List.of("cat"), Surroundings.NONE, null, stdin, stdout, stderr, null, null);
        return new ExecAttempt(cat, server, true);
    }

    private static final class Sink implements WebSocket {
        @Override
        public boolean send(ByteBuffer message) {
            return true;
        }

        @Override
        public boolean sendClose(int code, String reason) {
            return true;
        }

        @Override
        public long queueSize() {
            return 0;
        }

        @Override
        public void request() {}
    }
}
