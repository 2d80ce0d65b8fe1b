package dev.sandglass.client;

import dev.sandglass.client.internal.guest.GuestText;
import dev.sandglass.client.internal.guest.Invocation;
import dev.sandglass.client.internal.guest.Surroundings;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command with its settings, for {@link SandboxHandle#exec(Exec)}. It is immutable, and never closes a stream. */
public final class Exec {
    private final List<String> command;
    private final Surroundings surroundings;
    private final @Nullable String container;
    private final @Nullable Duration timeout;
    private final @Nullable InputStream stdin;
    private final @Nullable OutputStream stdout;
    private final @Nullable OutputStream stderr;

    private Exec(
            List<String> command,
            Surroundings surroundings,
            @Nullable String container,
            @Nullable Duration timeout,
            @Nullable InputStream stdin,
            @Nullable OutputStream stdout,
            @Nullable OutputStream stderr) {
        this.command = command;
        this.surroundings = surroundings;
        this.container = container;
        this.timeout = timeout;
        this.stdin = stdin;
        this.stdout = stdout;
        this.stderr = stderr;
    }

    /**
     * A program and its arguments, which no shell interprets.
     *
     * @throws IllegalArgumentException if a word has a NUL or half of a surrogate pair
     */
    public static Exec of(String... command) {
        if (command.length == 0) {
            throw new IllegalArgumentException("the command is empty; give a program, such as \"date\"");
        }
        List<String> words = ClockHandle.checked(() -> Stream.of(command)
                .map(word -> GuestText.checked("the command", word))
                .toList());
        return new Exec(words, Surroundings.NONE, null, null, null, null, null);
    }

    /**
     * Sets the working folder. A relative path counts from the container's own. The guest needs {@code sh}, and the call
     * fails with the reason {@code NotFound} if the folder is missing.
     */
    public Exec workingDirectory(String path) {
        return with(ClockHandle.checked(() -> surroundings.in(path)));
    }

    /**
     * Sets a variable for this command, beside the container's. The guest needs {@code sh}. Like an argument, the value
     * shows in the cluster's audit log.
     *
     * @throws IllegalArgumentException for a name that a shell cannot set
     */
    public Exec env(String name, String value) {
        return with(ClockHandle.checked(() -> surroundings.with(name, value)));
    }

    /** Chooses a container, where the sandbox has several. The default is the one that kubectl would choose. */
    public Exec container(String name) {
        return new Exec(command, surroundings, Objects.requireNonNull(name, "name"), timeout, stdin, stdout, stderr);
    }

    /**
     * Ends the command and its children after this much real time, and fails with the reason {@code Timeout}. The default
     * is no limit.
     */
    public Exec timeout(Duration limit) {
        if (limit.isNegative() || limit.isZero()) {
            throw new IllegalArgumentException("timeout " + limit + " leaves no time; give a positive one, or none");
        }
        return new Exec(command, surroundings, container, limit, stdin, stdout, stderr);
    }

    /** Sends this stream, to its end or the command's. The default is no input. */
    public Exec stdin(InputStream from) {
        return new Exec(
                command, surroundings, container, timeout, Objects.requireNonNull(from, "from"), stdout, stderr);
    }

    /** Writes the output here as it comes, in place of {@link ExecResult#stdout}. */
    public Exec stdout(OutputStream to) {
        return new Exec(command, surroundings, container, timeout, stdin, Objects.requireNonNull(to, "to"), stderr);
    }

    /** Writes the errors here as they come, in place of {@link ExecResult#stderr}. */
    public Exec stderr(OutputStream to) {
        return new Exec(command, surroundings, container, timeout, stdin, stdout, Objects.requireNonNull(to, "to"));
    }

    private Exec with(Surroundings changed) {
        return new Exec(command, changed, container, timeout, stdin, stdout, stderr);
    }

    Invocation toInvocation(OutputStream defaultStdout, OutputStream defaultStderr) {
        return new Invocation(
                command,
                surroundings,
                container,
                stdin == null ? null : stdin::transferTo,
                Objects.requireNonNullElse(stdout, defaultStdout),
                Objects.requireNonNullElse(stderr, defaultStderr),
                timeout,
                null);
    }

    @Override
    public String toString() {
        return String.join(" ", command);
    }
}
