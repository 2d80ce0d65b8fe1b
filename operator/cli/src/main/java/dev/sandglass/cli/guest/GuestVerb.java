package dev.sandglass.cli.guest;

import dev.sandglass.cli.Shell;
import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.ContainerOption;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.process.UserTerminal;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.guest.Guest;
import dev.sandglass.client.internal.guest.Invocation;
import dev.sandglass.client.internal.guest.Surroundings;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A verb that runs a command in a guest, on the user's own streams, and ends with that command's exit code. */
@Command(exitCodeOnInvalidInput = GuestVerb.OWN_FAILURE, exitCodeOnExecutionException = GuestVerb.OWN_FAILURE)
public abstract class GuestVerb extends Verb {
    /** As for docker, env and timeout: a code that programs seldom use. */
    static final int OWN_FAILURE = 125;

    /** As for timeout. */
    private static final int TIMED_OUT = 124;

    /** What a shell reports of a program that it cannot find. */
    private static final int NOT_FOUND = 127;

    /** What a shell reports of a program that SIGPIPE has ended. */
    public static final int BROKEN_PIPE = 141;

    @Option(
            names = {"-i", "--stdin"},
            description = "Passes stdin on.")
    private boolean withStdin;

    @Option(
            names = {"-t", "--tty"},
            description = "Gives the command a terminal.")
    private boolean tty;

    @Mixin
    private ContainerOption container = new ContainerOption();

    @Option(
            names = {"-w", "--workdir"},
            paramLabel = "FOLDER",
            description = "The command's working folder. The guest needs sh for that.")
    private @Nullable String folder;

    @Option(
            names = "--command-timeout",
            paramLabel = "DURATION",
            description = "Kills the command and its children after this much real time, and ends with 124.")
    private @Nullable String limit;

    /** Checks the arguments. The result runs the command, and gives the exit code. */
    final ToIntFunction<Guest> prepare(List<String> command, Map<String, String> variables) {
        if (afterSeparator(command).isEmpty()) {
            throw usageError("the command is missing; put it after --, such as -- date -u");
        }
        Surroundings surroundings = surroundings(variables);
        Duration timeout = limit == null ? null : TimeoutOption.positive("--command-timeout", limit);
        return guest -> execute(guest, command, surroundings, timeout);
    }

    private Surroundings surroundings(Map<String, String> variables) {
        Surroundings surroundings = folder == null ? Surroundings.NONE : Surroundings.NONE.in(folder);
        for (var variable : variables.entrySet()) {
            surroundings = surroundings.with(variable.getKey(), variable.getValue());
        }
        return surroundings;
    }

    private int execute(Guest guest, List<String> command, Surroundings surroundings, @Nullable Duration timeout) {
        Shell shell = shell();
        // A terminal would echo piped input, and never see its end.
        boolean terminal = tty && (!withStdin || shell.stdinIsTerminal());
        if (tty && !terminal) {
            warn("stdin is not a terminal, so --tty is left out");
        }
        try (UserTerminal screen = terminal ? UserTerminal.open(shell.stdinIsTerminal(), withStdin) : null) {
            return guest.run(new Invocation(
                    command,
                    surroundings,
                    container.name(),
                    withStdin ? shell.stdin()::transferTo : null,
                    shell.stdout(),
                    shell.stderr(),
                    timeout,
                    screen));
        } catch (SandglassException e) {
            boolean timedOut = timeout != null && ClientReason.TIMEOUT.matches(e);
            if (!timedOut && !ClientReason.NO_SUCH_PROGRAM.matches(e)) {
                throw e;
            }
            warn(e.getMessage());
            return timedOut ? TIMED_OUT : NOT_FOUND;
        } catch (UncheckedIOException e) {
            return afterStreamFailure("the command's input or output", e);
        }
    }

    /** A reader such as head has stopped reading, which needs no message. */
    static int afterStreamFailure(String what, UncheckedIOException failure) {
        String cause = String.valueOf(failure.getMessage()).replace("java.io.IOException: ", "");
        if (cause.contains("Broken pipe")) {
            return BROKEN_PIPE;
        }
        throw ClientReason.STREAM_FAILED.because("cannot pass on " + what + ": " + cause, failure);
    }
}
