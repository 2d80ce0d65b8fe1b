package dev.sandglass.client.internal.guest;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A stdin that is open for as long as a command is wanted. Its end is the one sign of a caller's departure that reaches the
 * node, where the launcher then ends the command. A word in front of the command asks for that. command_tether.c is the other
 * side.
 */
final class Tether implements Invocation.Feed {
    private static final String TETHERED = "sandglass:tethered";
    private static final int KEEP_ALIVE_SECONDS = 5;

    private final CountDownLatch cut = new CountDownLatch(1);
    private final String token = UUID.randomUUID().toString().replace("-", "");

    /** For a command whose own stdin is the tether. */
    static List<String> onStdinOf(List<String> command) {
        return prefixed(TETHERED, command);
    }

    /** For a command whose tether is the stdin of {@link #holder}. */
    List<String> apartFrom(List<String> command) {
        return prefixed(TETHERED + ":" + token, command);
    }

    List<String> holder() {
        return List.of("sandglass:tether:" + token);
    }

    /** Whether a start has failed because an older launcher took the word for the program. */
    static boolean isUnknownIn(String failure) {
        return failure.contains(TETHERED);
    }

    /** The keep-alive stops proxies and containerd from dropping the connection as idle. */
    @Override
    public void into(OutputStream stdin) throws IOException {
        try {
            while (!cut.await(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)) {
                stdin.write(0);
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    void cut() {
        cut.countDown();
    }

    boolean isCut() {
        return cut.getCount() == 0;
    }

    /** Unless the result is cancelled first. */
    CompletableFuture<Boolean> cutAfter(long nanos) {
        CompletableFuture<Boolean> timer = new CompletableFuture<>();
        var unused = timer.completeOnTimeout(true, nanos, TimeUnit.NANOSECONDS).thenRun(this::cut);
        return timer;
    }

    private static List<String> prefixed(String word, List<String> command) {
        return Stream.concat(Stream.of(word), command.stream()).toList();
    }
}
