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
    private @Nullable SocketChannel connection;

    public SentrySocket(Host host, Path runscRoot, String sandboxId) {
        this.host = host;
        this.runscRoot = runscRoot;
        this.sandboxId = sandboxId;
    }

    /** Returns with the answer, whose content is of no interest, or soon without one. */
    void wake() throws IOException {
        if (connection == null) {
            connection = connect();
        }
        ByteBuffer answer = ByteBuffer.allocate(1024);
        connection.read(answer);
        connection.write(ByteBuffer.wrap(CALL));
        Deadline deadline = Deadline.after(ANSWER_TIMEOUT);
        while (connection.read(answer.clear()) == 0 && deadline.pauseBeforeRetry()) {}
    }

    // The path from here is too long for a socket's address, so it goes by a link.
    private SocketChannel connect() throws IOException {
        Path link =
                Path.of(System.getProperty("java.io.tmpdir"), UUID.randomUUID().toString());
        Files.createSymbolicLink(link, find());
        SocketChannel opened = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            opened.configureBlocking(false);
            opened.connect(UnixDomainSocketAddress.of(link));
            return opened;
        } catch (IOException e) {
            opened.close();
            throw e;
        } finally {
            Files.delete(link);
        }
    }

    /** runsc uses the first of these folders in which the socket's path is short enough. */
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
        if (connection != null) {
            connection.close();
        }
    }
}
