package dev.sandglass.cli.sandbox;

import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.SandboxOptions;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.output.ClockNotes;
import dev.sandglass.cli.output.Summaries;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "create",
        description = "Creates a sandbox that lasts, and waits until it is ready.",
        customSynopsis = "${ROOT-COMMAND-NAME} create [OPTIONS] [-- COMMAND...]")
public final class CreateVerb extends Verb {
    private static final Duration MIN_RETENTION = Duration.ofHours(1);

    @Mixin
    private SandboxOptions options = new SandboxOptions();

    @Option(
            names = "--ttl",
            paramLabel = "DURATION",
            description = "Ends the sandbox this long after it is ready. Once it has ended, by this or by its command's"
                    + " exit, it is kept as long again, at least 1h, and then deleted with its logs and saves.")
    private @Nullable String ttl;

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(
            paramLabel = "COMMAND",
            description = "Replaces the image's entrypoint. The sandbox ends when this command does.")
    private List<String> command = new ArrayList<>();

    private SandboxDraft draft() {
        SandboxDraft draft = options.toDraft(afterSeparator(command));
        if (ttl == null) {
            return draft;
        }
        Duration length = TimeoutOption.positive("--ttl", ttl);
        // A job that ends early must still have its logs when its owner comes back at the end of the ttl.
        return draft.withLifetime("ttl", length)
                .withLifetime("deleteAfterFinished", length.compareTo(MIN_RETENTION) > 0 ? length : MIN_RETENTION);
    }

    @Override
    public Integer call() {
        SandboxDraft draft = draft();
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            SandboxOperations sandboxes = new SandboxOperations(waiter(cluster, timeout));
            Resource ready = awaitReadyOrLeave(sandboxes, sandboxes.submit(draft, Map.of()));
            output.print(out(), ready, Summaries.of(ready, Instant.now()));
            ClockNotes.ofRestore(ready).ifPresent(this::warn);
            return 0;
        }
    }
}
