package dev.sandglass.client.internal.guest;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A command to run in a guest.
 *
 * @param container null for the pod's default one
 * @param stdin null to leave it closed
 * @param timeout null for none
 * @param terminal null for none. With one, all output comes on stdout
 */
public record Invocation(
        List<String> command,
        Surroundings surroundings,
        @Nullable String container,
        @Nullable Feed stdin,
        OutputStream stdout,
        OutputStream stderr,
        @Nullable Duration timeout,
        @Nullable Terminal terminal) {

    /** What the guest is asked to start. */
    List<String> words() {
        return surroundings.around(command);
    }

    /** Writes a command's stdin, on a thread of its own. The command sees the end of its input when this returns. */
    public interface Feed {
        void into(OutputStream stdin) throws IOException;
    }

    /** The user's terminal. */
    public interface Terminal {
        /** Tells its size now, and again whenever that changes. */
        void reportSize(Consumer<Size> listener);
    }

    /** In characters. */
    public record Size(int columns, int rows) {}
}
