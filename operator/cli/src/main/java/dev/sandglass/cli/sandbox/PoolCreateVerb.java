package dev.sandglass.cli.sandbox;

import dev.sandglass.api.pool.Idle;
import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.CompletionCandidates;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TemplateOptions;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.output.Summaries;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.draft.PoolDraft;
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
        description = "Creates a pool, for create --pool and run --pool, and waits until its warm members are ready.",
        customSynopsis = "${ROOT-COMMAND-NAME} pool create [OPTIONS] NAME --size N [-- COMMAND...]")
final class PoolCreateVerb extends Verb {
    @Parameters(index = "0", paramLabel = "NAME", converter = ResourceName.PoolName.class, description = "Its name.")
    private String name = "";

    @Option(
            names = "--size",
            paramLabel = "N",
            required = true,
            description = "The most members at once, leased and warm together.")
    private int size;

    @Option(
            names = "--warm",
            paramLabel = "N",
            description = "How many ready, unleased members to keep. The default is 1.")
    private @Nullable Integer warm;

    @Option(
            names = "--idle",
            paramLabel = "MODE",
            completionCandidates = CompletionCandidates.IdleModes.class,
            description = "What a warm member does: running (the default), or frozen, with its clock stopped.")
    private Idle idle = Idle.RUNNING;

    @Mixin
    private TemplateOptions members = new TemplateOptions();

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(
            index = "1..*",
            paramLabel = "COMMAND",
            description = "Replaces the image's entrypoint. It must keep running.")
    private List<String> command = new ArrayList<>();

    @Override
    public Integer call() {
        PoolDraft draft =
                new PoolDraft(name, members.toDraft(afterSeparator(command)), size, warm, idle == Idle.FROZEN);
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            SandboxOperations sandboxes = new SandboxOperations(waiter(cluster, timeout));
            Resource ready = awaitReadyOrLeave(sandboxes, sandboxes.submitPool(draft, null, Map.of()));
            output.print(out(), ready, Summaries.of(ready, Instant.now()));
            return 0;
        }
    }
}
