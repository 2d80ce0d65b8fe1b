package dev.sandglass.cli.sandbox;

import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.SandboxOptions;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.options.TtlOption;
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
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "create",
        description = "Creates a sandbox that lasts, and waits until it is ready.",
        customSynopsis = "${ROOT-COMMAND-NAME} create [OPTIONS] [-- COMMAND...]")
public final class CreateVerb extends Verb {
    @Mixin
    private SandboxOptions options = new SandboxOptions();

    @Mixin
    private TtlOption ttl = new TtlOption();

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
        if (!options.lateVariables().isEmpty()) {
            throw usageError("a lease has its pool's environment, and a fork its source's; give --env to exec instead");
        }
        for (var lifetime : ttl.lifetimes().entrySet()) {
            draft = draft.withLifetime(lifetime.getKey(), lifetime.getValue());
        }
        return draft;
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
