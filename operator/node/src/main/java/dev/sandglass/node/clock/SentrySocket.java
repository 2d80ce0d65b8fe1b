package dev.sandglass.node.clock;

import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Wakes a sentry, through the socket on which runsc talks to it. {@code sentry_socket.c} does the same for the launcher. */
public final class SentrySocket implements Closeable {
    /** It reads the clock, which restarts updates that were stopped for idleness. It finds no process. */
    private static final byte[] CALL =
            "{\"method\":\"containerManager.Processes\",\"arg\":\"-\"}".getBytes(StandardCharsets.US_ASCII);

    private static final Duration ANSWER_TIMEOUT = Duration.ofMillis(50);

    private final Host host;
    private final Path runscRoot;
    private final String sandboxId;
    private @Nullable Path link;

    public SentrySocket(Host host, Path runscRoot, String sandboxId) {
        this.host = host;
        this.runscRoot = runscRoot;
        this.sandboxId = sandboxId;
    }

    /** A call that is under way, so that many sentries can wake side by side. */
    public interface Call {
        /** Returns with the answer, whose content is of no interest, or soon without one. */
        void await() throws IOException;
    }

    /** It takes a new connection, since only the goroutine that starts for one makes Go's scheduler look at all its timers. */
    Call wake() throws IOException {
        if (link == null) {
            // The path from here is too long for a socket's address.
            Path name = Path.of(
                    System.getProperty("java.io.tmpdir"), UUID.randomUUID().toString());
            link = Files.createSymbolicLink(name, find());
        }
        SocketChannel connection = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            connection.configureBlocking(false);
            connection.connect(UnixDomainSocketAddress.of(link));
            connection.write(ByteBuffer.wrap(CALL));
        } catch (IOException e) {
            connection.close();
            throw e;
        }
        Deadline deadline = Deadline.after(ANSWER_TIMEOUT);
        return () -> {
            try (connection) {
                ByteBuffer answer = ByteBuffer.allocate(256);
                while (connection.read(answer) == 0 && deadline.pauseBeforeRetry()) {}
            }
        };
    }

    /** Older releases use the first of these folders in which the socket's path fits an address. */
    private Path find() throws IOException {
        for (Path folder : List.of(runscRoot, Path.of("/var/run"), Path.of("/run"), Path.of("/tmp"))) {
            Path socket = host.file(folder.resolve("runsc-" + sandboxId + ".sock"));
            if (Files.exists(socket)) {
                return socket;
            }
        }
        throw new IOException("the sandbox has no control socket in " + runscRoot);
    }

    @Override
    public void close() throws IOException {
        if (link != null) {
            Files.delete(link);
        }
    }
}
