package dev.sandglass.cli.sandbox;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.snapshot.SnapshotSpec;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.CompletionCandidates;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.output.ClockNotes;
import dev.sandglass.cli.output.Summaries;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.Waiter;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "snapshot", description = "Captures a sandbox, for create --snapshot and for pools.")
public final class SnapshotVerb extends Verb {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            converter = ResourceName.SnapshotName.class,
            description = "The default is a new name.")
    private @Nullable String name;

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            completionCandidates = CompletionCandidates.SnapshotTypes.class,
            description = "filesystem (the default) saves files; memory saves processes too.")
    private SnapshotType type = SnapshotType.FILESYSTEM;

    @Option(
            names = "--clock-pause",
            paramLabel = "MODE",
            completionCandidates = CompletionCandidates.PauseModes.class,
            description = "What the guest's clocks do during a filesystem capture: freeze or continue.")
    private @Nullable String pause;

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(paramLabel = "SANDBOX", converter = ResourceName.SandboxName.class, description = "Its name.")
    private String sandbox = "";

    @Override
    public Integer call() {
        PauseMode mode = new ClockParser("--clock-")
                .parse(null, null, pause, Instant.now())
                .map(ClockOptions::pause)
                .orElse(null);
        if (mode != null && type == SnapshotType.MEMORY) {
            throw usageError("--clock-pause " + SnapshotSpec.FILESYSTEM_ONLY);
        }
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Waiter waiter = waiter(cluster, timeout);
            SandboxOperations sandboxes = new SandboxOperations(waiter);
            Resource source = cluster.get(Kind.SANDBOX, sandbox);
            Resource submitted = sandboxes.submitSnapshot(source, name, type, mode, null, Map.of());
            Resource ready = awaitReadyOrLeave(sandboxes, submitted);
            output.print(out(), ready, Summaries.of(ready, Instant.now()));
            if (type == SnapshotType.FILESYSTEM) {
                ClockNotes.ofFileCapture(source, ready, waiter).ifPresent(this::warn);
            }
            return 0;
        }
    }
}
