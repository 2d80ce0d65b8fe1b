package dev.sandglass.client.internal.guest;

import dev.sandglass.client.internal.ClientReason;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The commands that one client is running in guests, which end when it closes. */
public final class OpenCommands {
    /** How long a caller waits for a command to end, once it has been told to. The node kills it after two seconds. */
    public static final Duration END_TIMEOUT = Duration.ofSeconds(5);

    /** A command that another thread is waiting for. */
    public interface Command {
        /** Does not block. */
        void abandon();
    }

    private final Set<Command> open = new HashSet<>();
    private final Sessions sessions = new Sessions();
    private boolean closed;

    public Sessions sessions() {
        return sessions;
    }

    public synchronized void add(Command command) {
        if (closed) {
            throw ClientReason.CLOSED.because("the client has been closed");
        }
        open.add(command);
    }

    public synchronized void remove(Command command) {
        open.remove(command);
        notifyAll();
    }

    /** Ends them all, and waits a little for that. */
    public synchronized void close() {
        closed = true;
        sessions.close();
        open.forEach(Command::abandon);
        long deadline = System.nanoTime() + END_TIMEOUT.toNanos();
        try {
            while (!open.isEmpty() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
