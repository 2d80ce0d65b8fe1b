package dev.sandglass.client;

import dev.sandglass.client.internal.guest.LogReader.Query;
import java.io.OutputStream;
import java.util.Objects;

/** Which logs to write where, for {@link SandboxHandle#logs(Logs)}. It is immutable, and never closes the stream. */
public final class Logs {
    final OutputStream target;
    final Query query;

    private Logs(OutputStream target, Query query) {
        this.target = target;
        this.query = query;
    }

    /** All that the default container has printed so far, on stdout and stderr. */
    public static Logs to(OutputStream target) {
        return new Logs(Objects.requireNonNull(target, "target"), new Query(null, false, null));
    }

    /** Chooses a container, where the sandbox has several. */
    public Logs container(String name) {
        return new Logs(target, new Query(Objects.requireNonNull(name, "name"), query.follow(), query.tail()));
    }

    /** Goes on until the container ends. An interrupt ends it sooner, and so does closing the client. */
    public Logs follow() {
        return new Logs(target, new Query(query.container(), true, query.tail()));
    }

    /** Begins with only so many of the latest lines. */
    public Logs tail(int lines) {
        if (lines < 0) {
            throw new IllegalArgumentException("tail " + lines + " is negative; give a number of lines");
        }
        return new Logs(target, new Query(query.container(), query.follow(), lines));
    }
}
