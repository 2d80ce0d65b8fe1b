package dev.sandglass.cli;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.snapshot.SnapshotSpec;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.Sandboxes;
import dev.sandglass.client.internal.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "snapshot", description = "Captures a sandbox, for create --snapshot and for pools.")
final class SnapshotVerb extends Verb {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            converter = Reference.SnapshotName.class,
            description = "The default is a new name.")
    private @Nullable String name;

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            completionCandidates = Choices.SnapshotTypes.class,
            description = "filesystem (the default) saves files; memory saves processes too.")
    private SnapshotType type = SnapshotType.FILESYSTEM;

    @Option(
            names = "--clock-pause",
            paramLabel = "MODE",
            completionCandidates = Choices.PauseModes.class,
            description = "What the guest's clocks do during a filesystem capture: freeze or continue.")
    private @Nullable String pause;

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(paramLabel = "SANDBOX", converter = Reference.SandboxName.class, description = "Its name.")
    private String sandbox = "";

    @Override
    public Integer call() {
        PauseMode mode = new ClockParser("--clock-")
                .parse(null, null, pause, Instant.now())
                .map(ClockOptions::pause)
                .orElse(null);
        if (mode != null && type == SnapshotType.MEMORY) {
            throw misuse("--clock-pause " + SnapshotSpec.FILESYSTEM_ONLY);
        }
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Waits waits = waits(cluster, timeout);
            Sandboxes sandboxes = new Sandboxes(waits);
            Resource source = cluster.get(Kind.SANDBOX, sandbox);
            Resource submitted = sandboxes.submitSnapshot(source, name, type, mode, null, Map.of());
            Resource ready = awaitLasting(sandboxes, submitted);
            output.print(out(), ready, Summaries.of(ready, Instant.now()));
            if (type == SnapshotType.FILESYSTEM) {
                ClockNotes.ofFileCapture(source, ready, waits).ifPresent(this::warn);
            }
            return 0;
        }
    }
}
