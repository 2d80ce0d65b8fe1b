package dev.sandglass.cli.guest;

import dev.sandglass.cli.Shell;
import dev.sandglass.cli.Verb;
import dev.sandglass.cli.process.UserTerminal;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.guest.Guest;
import dev.sandglass.client.internal.guest.Invocation;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A verb that runs a command in a guest, on the user's own streams, and ends with that command's exit code. */
@Command(exitCodeOnInvalidInput = GuestVerb.OWN_FAILURE, exitCodeOnExecutionException = GuestVerb.OWN_FAILURE)
public abstract class GuestVerb extends Verb {
    /** As for docker, env and timeout: a code that programs seldom use. */
    static final int OWN_FAILURE = 125;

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

    @Option(
            names = {"-c", "--container"},
            paramLabel = "NAME",
            description = "The container, where the sandbox has several.")
    private @Nullable String container;

    final List<String> requireCommand(List<String> command) {
        if (afterSeparator(command).isEmpty()) {
            throw usageError("the command is missing; put it after --, such as -- date -u");
        }
        return command;
    }

    final int execute(Guest guest, List<String> command) {
        Shell shell = shell();
        // A terminal would echo piped input, and never see its end.
        boolean terminal = tty && (!withStdin || shell.stdinIsTerminal());
        if (tty && !terminal) {
            warn("stdin is not a terminal, so --tty is left out");
        }
        try (UserTerminal screen = terminal ? UserTerminal.open(shell.stdinIsTerminal(), withStdin) : null) {
            return guest.run(new Invocation(
                    command,
                    container,
                    withStdin ? shell.stdin()::transferTo : null,
                    shell.stdout(),
                    shell.stderr(),
                    null,
                    screen));
        } catch (SandglassException e) {
            if (!ClientReason.NO_SUCH_PROGRAM.matches(e)) {
                throw e;
            }
            warn(e.getMessage());
            return NOT_FOUND;
        } catch (UncheckedIOException e) {
            String cause = String.valueOf(e.getMessage()).replace("java.io.IOException: ", "");
            if (cause.contains("Broken pipe")) {
                return BROKEN_PIPE;
            }
            throw ClientReason.STREAM_FAILED.because("cannot pass on the command's input or output: " + cause, e);
        }
    }
}
