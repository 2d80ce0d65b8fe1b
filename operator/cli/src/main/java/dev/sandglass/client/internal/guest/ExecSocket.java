package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.WebSocket;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Kubernetes' streaming protocol, in which each message begins with its channel's number. Fabric8 speaks only version 4,
 * which cannot close stdin, so that {@code cat} would never end.
 */
final class ExecSocket implements WebSocket.Listener {
    static final String PROTOCOL = "v5.channel.k8s.io";

    private static final byte STDIN = 0;
    private static final byte RESIZE = 4;
    private static final byte CLOSE = (byte) 255;
    private static final int CHUNK = 32 * 1024;

    /** What has happened on the connection. */
    sealed interface Event {}

    record Message(int channel, ByteBuffer data) implements Event {
        static final int STDOUT = 1;
        static final int STDERR = 2;
        static final int STATUS = 3;
    }

    record Closed(String cause) implements Event {}

    record StdinFailed(Exception cause) implements Event {}

    record Abandoned() implements Event {}

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final Lock sending = new ReentrantLock();
    private final Duration longestSilence;
    private volatile boolean over;

    ExecSocket(Duration longestSilence) {
        this.longestSilence = longestSilence;
    }

    @Override
    public void onMessage(WebSocket socket, ByteBuffer message) {
        if (over || message.remaining() < 2) {
            socket.request();
        } else {
            // A copy, since another HTTP client on the class path may reuse its buffer.
            int channel = message.get();
            events.add(new Message(
                    channel,
                    ByteBuffer.allocate(message.remaining()).put(message).flip()));
        }
    }

    @Override
    public void onClose(WebSocket socket, int code, String reason) {
        events.add(new Closed("closed with the code " + code));
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
        events.add(new Closed(error.toString()));
    }

    /** Null if nothing has happened in that time. No further message arrives until one is requested from the socket. */
    @Nullable
    Event next(WebSocket socket, long nanos) throws InterruptedException {
        long start = System.nanoTime();
        for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - start)) {
            Event event = events.poll(Math.min(left, longestSilence.toNanos()), TimeUnit.NANOSECONDS);
            if (event != null) {
                return event;
            }
            keepAlive(socket);
        }
        return null;
    }

    /** Sends the whole feed and then the end of stdin, in the background. */
    void feed(WebSocket socket, Invocation.Feed feed) {
        OutputStream stdin = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value});
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; done += CHUNK) {
                    if (!send(socket, STDIN, ByteBuffer.wrap(bytes, offset + done, Math.min(CHUNK, length - done)))) {
                        throw new NoLongerRead();
                    }
                }
            }
        };
        Thread thread = new Thread(
                () -> {
                    try {
                        feed.into(stdin);
                        send(socket, CLOSE, ByteBuffer.wrap(new byte[] {STDIN}));
                    } catch (NoLongerRead e) {
                        // A command may end before it has read all its input. Its status says how.
                    } catch (IOException | RuntimeException e) {
                        events.add(new StdinFailed(e));
                    }
                },
                "sandglass-stdin");
        // A read from a terminal cannot be interrupted.
        thread.setDaemon(true);
        thread.start();
    }

    /** Sends one message of stdin. False if the connection has ended. */
    boolean write(WebSocket socket, ByteBuffer data) {
        return send(socket, STDIN, data);
    }

    void resize(WebSocket socket, Invocation.Size size) {
        send(socket, RESIZE, UTF_8.encode("{\"Width\":" + size.columns() + ",\"Height\":" + size.rows() + "}"));
    }

    /** Wakes the thread that waits for the next event. */
    void abandon() {
        events.add(new Abandoned());
    }

    void close(WebSocket socket) {
        over = true;
        socket.sendClose(1000, "");
        socket.request();
    }

    /**
     * Only a write finds out that a connection has been dropped, and it keeps proxies from dropping an idle one. Fabric8
     * cannot ping, so this is an empty message on a channel that the server does not read. Input that is on its way does
     * as well, and is not waited for, since the command may read it only once its output has been taken.
     */
    private void keepAlive(WebSocket socket) {
        if (sending.tryLock()) {
            try {
                if (socket.queueSize() == 0 && !socket.send(ByteBuffer.wrap(new byte[] {Message.STDOUT}))) {
                    events.add(new Closed("it can no longer be written to"));
                }
            } finally {
                sending.unlock();
            }
        }
    }

    // The JDK's WebSocket takes one message at a time, and Fabric8 tells of its end only by the size of the queue.
    private boolean send(WebSocket socket, byte channel, ByteBuffer data) {
        sending.lock();
        try {
            for (long pause = 20_000; !over && socket.queueSize() > 0; pause = Math.min(2 * pause, 20_000_000)) {
                LockSupport.parkNanos(pause);
            }
            return !over
                    && socket.send(ByteBuffer.allocate(data.remaining() + 1)
                            .put(channel)
                            .put(data)
                            .flip());
        } finally {
            sending.unlock();
        }
    }

    /** Ends a feed without ending stdin. */
    static final class NoLongerRead extends IOException {}
}
