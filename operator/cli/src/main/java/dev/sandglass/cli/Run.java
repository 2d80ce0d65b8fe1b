package dev.sandglass.cli;

import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Guest;
import dev.sandglass.client.internal.Plan;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.Sandboxes;
import dev.sandglass.client.internal.Temporaries;
import dev.sandglass.client.internal.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Runs one command in a new sandbox, deletes it, and ends with the command's exit code.",
        customSynopsis = "${ROOT-COMMAND-NAME} run [OPTIONS] -- COMMAND...")
final class Run extends GuestVerb {
    @Mixin
    private SandboxOptions options = new SandboxOptions();

    @Option(
            names = "--main",
            paramLabel = "PROGRAM",
            description = "What keeps an image's container up meanwhile, by waiting for input. The default is sh.")
    private @Nullable String main;

    @Mixin
    private Patience patience = new Patience();

    @Parameters(paramLabel = "COMMAND", description = "The program and its arguments.")
    private List<String> command = new ArrayList<>();

    /** The command is not the container's own, whose first output would be lost before anything could attach. */
    Plan plan() {
        requireCommand(command);
        if (main != null) {
            return options.toPlan(this, List.of(main));
        }
        return options.toPlan(this, options.isFromImage() ? List.of("sh") : List.of());
    }

    @Override
    public Integer call() {
        Plan plan = plan();
        Duration timeout = patience.timeout();
        try (Cluster cluster = connect()) {
            Waits waits = waits(cluster, timeout);
            Temporaries temporaries = new Temporaries(waits, Temporaries.DEFAULT_ABANDON_AFTER);
            Cleanup cleanup = new Cleanup(() -> delete(temporaries));
            try {
                Resource sandbox = new Sandboxes(waits).awaitRunning(temporaries.create(plan));
                return execute(new Guest(cluster, sandbox), command);
            } catch (SandglassException e) {
                // After Ctrl-C the sandbox vanishes under the command, which is no news.
                if (cleanup.isExiting()) {
                    return OWN_FAILURE;
                }
                throw e;
            } finally {
                cleanup.run();
            }
        }
    }

    /** A failure here must not replace the command's exit code. */
    private void delete(Temporaries temporaries) {
        try {
            temporaries.close();
        } catch (SandglassException e) {
            err().println("sandglass: the sandbox could not be deleted, and is left to expire: " + e.getMessage());
        }
    }
}
