package dev.sandglass.cli.guest;

import dev.sandglass.cli.options.SandboxOptions;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.output.ClockNotes;
import dev.sandglass.cli.process.Cleanup;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.TemporaryResources;
import dev.sandglass.client.internal.Waiter;
import dev.sandglass.client.internal.draft.SandboxDraft;
import dev.sandglass.client.internal.guest.Guest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Runs one command in a new sandbox, deletes it, and ends with the command's exit code.",
        customSynopsis = "${ROOT-COMMAND-NAME} run [OPTIONS] -- COMMAND...")
public final class RunVerb extends GuestVerb {
    @Mixin
    private SandboxOptions options = new SandboxOptions();

    @Option(
            names = "--main",
            paramLabel = "PROGRAM",
            description = "What keeps an image's container up meanwhile, by waiting for input. The default is sh.")
    private @Nullable String main;

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Parameters(paramLabel = "COMMAND", description = "The program and its arguments.")
    private List<String> command = new ArrayList<>();

    /** The command runs by exec. As the container's own, its first output would be lost before anything could attach. */
    private SandboxDraft draft() {
        if (main != null) {
            return options.toDraft(List.of(main));
        }
        return options.toDraft(options.isFromImage() ? List.of("sh") : List.of());
    }

    @Override
    public Integer call() {
        ToIntFunction<Guest> execution = prepare(command, options.lateVariables());
        SandboxDraft draft = draft();
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Waiter waiter = waiter(cluster, timeout);
            TemporaryResources temporaries = new TemporaryResources(waiter, TemporaryResources.DEFAULT_ABANDON_AFTER);
            Cleanup cleanup = deletingAtEnd(temporaries);
            return cleanup.after(
                    () -> {
                        // The jump of a restore is known only once the sandbox is ready.
                        Resource started = options.isFromImage() ? temporaries.open(draft) : temporaries.create(draft);
                        Resource sandbox = new SandboxOperations(waiter).awaitRunning(started);
                        ClockNotes.ofRestore(sandbox).ifPresent(this::warn);
                        return execution.applyAsInt(new Guest(cluster, sandbox));
                    },
                    OWN_FAILURE);
        }
    }
}
