package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One attempt to run a command: its connections, and what passes over them. */
final class ExecAttempt implements OpenCommands.Command {
    static final Duration LONGEST_SILENCE = Duration.ofSeconds(5);

    /** Opens an exec in the command's container. */
    interface Connector {
        WebSocket connect(List<String> command, boolean stdin, boolean terminal, ExecSocket listener)
                throws InterruptedException, ExecutionException;
    }

    /** Why the wait is over. */
    sealed interface Outcome {}

    /** All the output of a tethered command has come. */
    record Exited(int code) implements Outcome {}

    /** Kubernetes' word on the command. */
    record Status(String json) implements Outcome {}

    /** A session's word on a command, as the runtime has logged it. */
    record NotStarted(String log) implements Outcome {}

    record Broken(String cause) implements Outcome {}

    record TimedOut() implements Outcome {}

    record Abandoned() implements Outcome {}

    private final Invocation invocation;
    private final Connector connector;
    private final boolean tethered;
    private final Tether tether;
    private final ExecSocket exec;
    private final @Nullable Session session;
    private volatile boolean over;
    private CompletableFuture<?> closing = CompletableFuture.completedFuture(true);

    ExecAttempt(Invocation invocation, Connector connector, boolean tethered) {
        this.invocation = invocation;
        this.connector = connector;
        this.tethered = tethered;
        tether = new Tether();
        exec = new ExecSocket(LONGEST_SILENCE);
        session = null;
    }

    ExecAttempt(Invocation invocation, Session session) {
        this.invocation = invocation;
        this.session = session;
        connector = (command, stdin, terminal, listener) -> session.socket;
        tethered = true;
        tether = session.tether;
        exec = session.exec;
    }

    /** Whether a whole run ends in {@link Exited}. A terminal's output does not pass through the launcher. */
    boolean isFramed() {
        return tethered && invocation.terminal() == null;
    }

    /** Whether the command is known to have ended, once {@link #run} has returned. */
    boolean isOver() {
        return over;
    }

    /** Call it once {@link #run} has returned, after which the connection may take a moment longer. */
    void onceClosed(Runnable task) {
        var unused = closing.whenComplete((any, failure) -> task.run());
    }

    @Override
    public void abandon() {
        tether.cut();
        exec.abandon();
    }

    /** However this ends, a tethered command ends too. */
    Outcome run(long nanos) throws InterruptedException, ExecutionException, IOException {
        if (session != null) {
            return executeIn(session, nanos);
        }
        if (!tethered) {
            return execute(invocation.words(), invocation.stdin(), nanos);
        }
        if (invocation.stdin() == null && invocation.terminal() == null) {
            return execute(Tether.onStdinOf(invocation.words()), tether, nanos);
        }
        ExecSocket holder = new ExecSocket(LONGEST_SILENCE);
        WebSocket socket = connector.connect(tether.holder(), true, false, holder);
        try {
            holder.feed(socket, tether);
            return execute(tether.apartFrom(invocation.words()), inputOnceTethered(holder, socket), nanos);
        } finally {
            tether.cut();
            holder.close(socket);
        }
    }

    /** Input can be read only once, so none is spent on an attempt that an older launcher refuses. */
    private Invocation.@Nullable Feed inputOnceTethered(ExecSocket holder, WebSocket socket) {
        Invocation.Feed input = invocation.stdin();
        if (input == null) {
            return null;
        }
        return stdin -> {
            try {
                if (!(holder.next(socket, Long.MAX_VALUE) instanceof ExecSocket.Message first)
                        || first.channel() != ExecSocket.Message.STDOUT) {
                    throw new ExecSocket.NoLongerRead();
                }
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
            input.into(stdin);
        };
    }

    private Outcome execute(List<String> command, Invocation.@Nullable Feed stdin, long nanos)
            throws InterruptedException, ExecutionException, IOException {
        WebSocket socket = connector.connect(command, stdin != null, invocation.terminal() != null, exec);
        Outcome outcome = null;
        try {
            if (invocation.terminal() != null) {
                invocation.terminal().reportSize(size -> exec.resize(socket, size));
            }
            if (stdin != null) {
                exec.feed(socket, stdin);
            }
            outcome = relay(socket, nanos);
            return outcome;
        } finally {
            tether.cut();
            if (outcome instanceof Exited && invocation.stdin() == null) {
                closeInBackground(socket);
            } else {
                if (tethered && !(outcome instanceof Status || outcome instanceof Broken)) {
                    awaitEnd(socket);
                }
                exec.close(socket);
            }
        }
    }

    /** Nothing of the command is left in the guest, and the caller need not wait while containerd tidies up. */
    private void closeInBackground(WebSocket socket) {
        closing = CompletableFuture.runAsync(
                () -> {
                    awaitEnd(socket);
                    exec.close(socket);
                },
                task -> Utils.daemonThreadFactory(this).newThread(task).start());
    }

    /** Only a command that ends by itself leaves the session open. */
    private Outcome executeIn(Session open, long nanos) throws InterruptedException, IOException {
        Outcome outcome = null;
        try {
            open.send(invocation.words());
            outcome = relay(open.socket, nanos);
            if (outcome instanceof Exited exited && exited.code() == Session.NOT_STARTED) {
                outcome = new Broken("the session has ended");
                outcome = open.lastFailure().<Outcome>map(NotStarted::new).orElse(outcome);
            }
            return outcome;
        } finally {
            if (!(outcome instanceof Exited || outcome instanceof NotStarted)) {
                tether.cut();
                if (!(outcome instanceof Status || outcome instanceof Broken)) {
                    awaitEnd(open.socket);
                }
            }
        }
    }

    private Outcome relay(WebSocket socket, long nanos) throws InterruptedException, IOException {
        long start = System.nanoTime();
        // This thread may be stuck in a write to the caller's stream when the time is up.
        Future<Boolean> timer = tether.cutAfter(nanos);
        try {
            return passOutputOn(socket, start, nanos);
        } finally {
            timer.cancel(false);
        }
    }

    private Outcome passOutputOn(WebSocket socket, long start, long nanos) throws InterruptedException, IOException {
        Frames stdout = new Frames(invocation.stdout());
        Frames stderr = new Frames(invocation.stderr());
        while (stdout.exitCode().isEmpty() || stderr.exitCode().isEmpty()) {
            ExecSocket.Event event = exec.next(socket, nanos - (System.nanoTime() - start));
            if (event instanceof ExecSocket.Message message) {
                if (message.channel() == ExecSocket.Message.STATUS) {
                    return new Status(UTF_8.decode(message.data()).toString());
                }
                boolean isStdout = message.channel() == ExecSocket.Message.STDOUT;
                socket.request();
                if (isFramed()) {
                    (isStdout ? stdout : stderr).accept(message.data());
                } else {
                    write(message.data(), isStdout ? invocation.stdout() : invocation.stderr());
                }
            } else if (event instanceof ExecSocket.StdinFailed failure) {
                throw failure.cause() instanceof IOException cause ? cause : new IOException(failure.cause());
            } else if (event instanceof ExecSocket.Closed closed) {
                return new Broken(closed.cause());
            } else {
                return event == null ? new TimedOut() : new Abandoned();
            }
        }
        return new Exited(stdout.exitCode().getAsInt());
    }

    /** So that the caller's next step does not meet the command. */
    private void awaitEnd(WebSocket socket) {
        long deadline = System.nanoTime() + OpenCommands.END_TIMEOUT.toNanos();
        try {
            while (!over) {
                ExecSocket.Event event = exec.next(socket, deadline - System.nanoTime());
                if (event == null || event instanceof ExecSocket.Closed) {
                    return;
                }
                if (event instanceof ExecSocket.Message message) {
                    over = message.channel() == ExecSocket.Message.STATUS;
                    socket.request();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void write(ByteBuffer data, OutputStream stream) throws IOException {
        byte[] bytes = new byte[data.remaining()];
        data.get(bytes);
        stream.write(bytes);
        stream.flush();
    }
}
