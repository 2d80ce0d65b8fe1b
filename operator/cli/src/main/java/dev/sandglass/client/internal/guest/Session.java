package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.WebSocket;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;

/** An exec over which the node runs one command after another. command_session.c is the other side. */
final class Session {
    /** In place of an exit code. */
    static final int NOT_STARTED = 256;

    private static final String WORD = "sandglass:session";
    /** A request fits in one message, so that no keep-alive gets into it. */
    private static final int REQUEST_MAX = 32_000;

    private static final Duration PATIENCE = Duration.ofSeconds(5);
    /** The cluster checks a user's rights only when a connection opens. */
    private static final Duration LONGEST_USE = Duration.ofMinutes(5);
    /** An answer to an older question says too little about the connection. */
    private static final Duration OLDEST_QUESTION = Duration.ofSeconds(1);

    final ExecSocket exec = new ExecSocket(ExecAttempt.LONGEST_SILENCE);
    final Tether tether = new Tether();
    final WebSocket socket;
    private final long opened = System.nanoTime();
    private OptionalLong askedAt = OptionalLong.empty();

    Session(ExecAttempt.Connector connector) throws InterruptedException, ExecutionException {
        socket = connector.connect(List.of(WORD), true, false, exec);
        exec.feed(socket, tether);
    }

    static boolean canRun(Invocation invocation) {
        return invocation.stdin() == null
                && invocation.terminal() == null
                && encoded(invocation.words()).length <= REQUEST_MAX;
    }

    /** Asked before each command, since one that is sent over a dead connection cannot be sent again. */
    boolean isUsable() throws InterruptedException {
        boolean asksAgain = askedAt.isPresent() && System.nanoTime() - askedAt.getAsLong() > OLDEST_QUESTION.toNanos();
        return !tether.isCut()
                && System.nanoTime() - opened < LONGEST_USE.toNanos()
                && lastFailure().isPresent()
                && (!asksAgain || lastFailure().isPresent());
    }

    /** Sends the question of {@link #isUsable} or {@link #lastFailure}, unless it is on its way. False if it cannot. */
    boolean ask() {
        if (askedAt.isEmpty() && exec.write(socket, UTF_8.encode("?"))) {
            askedAt = OptionalLong.of(System.nanoTime());
        }
        return askedAt.isPresent();
    }

    void send(List<String> command) {
        byte[] words = encoded(command);
        exec.write(
                socket,
                ByteBuffer.allocate(1 + Integer.BYTES + words.length)
                        .put((byte) '!')
                        .putInt(words.length)
                        .put(words)
                        .flip());
    }

    /** The runtime's log of a command that has not started. Absent if the node does not answer. */
    Optional<String> lastFailure() throws InterruptedException {
        if (!ask()) {
            return Optional.empty();
        }
        askedAt = OptionalLong.empty();
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        Frames frames = new Frames(log);
        try {
            while (frames.exitCode().isEmpty()) {
                if (!(exec.next(socket, PATIENCE.toNanos()) instanceof ExecSocket.Message message)
                        || message.channel() != ExecSocket.Message.STDOUT) {
                    return Optional.empty();
                }
                socket.request();
                frames.accept(message.data());
            }
        } catch (IOException e) {
            return Optional.empty();
        }
        return Optional.of(log.toString(UTF_8));
    }

    void close() {
        tether.cut();
        exec.close(socket);
    }

    private static byte[] encoded(List<String> command) {
        return (String.join("\0", command) + "\0").getBytes(UTF_8);
    }
}
