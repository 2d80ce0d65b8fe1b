package dev.sandglass.node.launch;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.process.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for the launcher, on a socket that only root can reach. */
public final class LauncherServer implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(LauncherServer.class);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(100);
    private static final int BACKLOG = 256;

    private final ServerSocketChannel listener;
    private final SandboxCreation creation;
    private final SandboxCalls calls;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private LauncherServer(ServerSocketChannel listener, SandboxCreation creation, SandboxCalls calls) {
        this.listener = listener;
        this.creation = creation;
        this.calls = calls;
    }

    public static LauncherServer listen(Path socket, SandboxCreation creation, SandboxCalls calls) throws IOException {
        Files.deleteIfExists(socket);
        ServerSocketChannel listener =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket), BACKLOG);
        LauncherServer server = new LauncherServer(listener, creation, calls);
        server.threads.execute(server::acceptAll);
        return server;
    }

    public boolean isListening() {
        return listener.isOpen();
    }

    private void acceptAll() {
        try (listener) {
            while (true) {
                SocketChannel connection = listener.accept();
                threads.execute(() -> serve(connection));
            }
        } catch (ClosedChannelException stopped) {
            LOG.debug("No longer listening for the launcher");
        } catch (IOException e) {
            LOG.error("Cannot listen for the launcher; the health probe now fails", e);
        }
    }

    private void serve(SocketChannel connection) {
        try (connection) {
            answer(
                    connection,
                    new LauncherCall(Channels.newInputStream(connection), Channels.newOutputStream(connection)));
        } catch (IOException e) {
            LOG.warn("Cannot answer the launcher: {}", e.toString());
        }
    }

    private void answer(SocketChannel connection, LauncherCall call) throws IOException {
        try {
            String verb = call.line();
            // Files take as long as they need, within limits of their own.
            if (!verb.equals("fill")) {
                Deadline.after(CALL_TIMEOUT).closes(connection);
            }
            switch (verb) {
                case "create" -> creation.serve(call);
                case "prepare" -> calls.prepare(call);
                case "fill" -> calls.fill(call);
                case "failed" -> calls.failed(call);
                case "changed" -> calls.changed(call);
                case "started" -> calls.started(call);
                default -> throw new IOException("the agent does not know the launcher's request");
            }
        } catch (IOException | InvalidValueException e) {
            LOG.info("Refused a call from the launcher: {}", e.getMessage());
            call.refuse(Causes.of(e));
        } catch (RuntimeException e) {
            LOG.error("A call from the launcher failed", e);
            call.refuse("the node agent failed: " + e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }
}
