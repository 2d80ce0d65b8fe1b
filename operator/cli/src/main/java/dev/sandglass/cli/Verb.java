package dev.sandglass.cli;

import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.output.Formats;
import dev.sandglass.cli.output.ProgressLine;
import dev.sandglass.cli.process.Cleanup;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Progress;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.TemporaryResources;
import dev.sandglass.client.internal.Waiter;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A subcommand that talks to a cluster. It checks its arguments first, so that a typing error needs none. */
@Command(abbreviateSynopsis = true, sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public abstract class Verb implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    protected final Cluster connect() {
        return new Cluster(root().target());
    }

    protected final Waiter waiter(Cluster cluster, Duration timeout) {
        return new Waiter(cluster, timeout, shell().stderrIsTerminal() ? new ProgressLine(err()) : Progress.NONE);
    }

    protected final Shell shell() {
        return root().shell();
    }

    private RootCommand root() {
        return (RootCommand) spec.root().userObject();
    }

    protected final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    protected final PrintWriter err() {
        return spec.commandLine().getErr();
    }

    protected final void warn(String message) {
        err().println("sandglass: " + Formats.printable(message));
    }

    protected final ParameterException usageError(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    /** Insists on the separator, without which the guest's -n would choose a namespace. */
    protected final List<String> afterSeparator(List<String> command) {
        List<String> typed = spec.root().commandLine().getParseResult().originalArgs();
        int separator = typed.indexOf("--");
        if (!command.equals(separator < 0 ? List.of() : typed.subList(separator + 1, typed.size()))) {
            throw usageError("\"" + command.stream().findFirst().orElse("--")
                    + "\" is out of place; a command for the guest goes last, after --, such as -- date -u");
        }
        return command;
    }

    /** A failure to delete must not replace the verb's own outcome. */
    protected final Cleanup deletingAtEnd(TemporaryResources temporaries) {
        return new Cleanup(() -> {
            try {
                temporaries.close();
            } catch (SandglassException e) {
                warn("what could not be deleted is left to expire: " + e.getMessage());
            }
        });
    }

    /** What does not become ready is left, to be looked at or fixed, and the error says so. */
    protected static Resource awaitReadyOrLeave(SandboxOperations sandboxes, Resource submitted) {
        try {
            return sandboxes.awaitReady(submitted);
        } catch (SandglassException e) {
            throw ClientReason.NOT_FOUND.matches(e)
                    ? e
                    : new SandglassException(
                            e.reason(),
                            e.getMessage() + "\nIt still exists; to remove it: sandglass delete "
                                    + ResourceName.to(submitted),
                            e);
        }
    }
}
