package dev.sandglass.cli.sandbox;

import dev.sandglass.api.sandbox.SaveOnStop;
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
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A verb that asks for another state of a sandbox, and waits until it is reached. */
public abstract class StateVerb extends Verb {
    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(paramLabel = "SANDBOX", converter = ResourceName.SandboxName.class, description = "Its name.")
    private String name = "";

    abstract Resource change(SandboxOperations sandboxes, Resource sandbox);

    @Override
    public final Integer call() {
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Resource before = cluster.get(Kind.SANDBOX, name);
            Resource changed = change(new SandboxOperations(waiter(cluster, timeout)), before);
            output.print(out(), changed, Summaries.of(changed, Instant.now()));
            ClockNotes.ofRestoreSince(before, changed).ifPresent(this::warn);
            return 0;
        }
    }

    @Command(name = "pause", description = "Suspends a sandbox in memory.")
    public static final class Pause extends StateVerb {
        @Override
        Resource change(SandboxOperations sandboxes, Resource sandbox) {
            return sandboxes.pause(sandbox);
        }
    }

    @Command(name = "resume", description = "Lets a paused sandbox go on.")
    public static final class Resume extends StateVerb {
        @Override
        Resource change(SandboxOperations sandboxes, Resource sandbox) {
            return sandboxes.resume(sandbox);
        }
    }

    @Command(name = "stop", description = "Saves a sandbox, and releases its pod.")
    public static final class Stop extends StateVerb {
        @Option(
                names = "--save",
                paramLabel = "WHAT",
                completionCandidates = CompletionCandidates.Saves.class,
                description =
                        "For this stop, one of ${COMPLETION-CANDIDATES}. The default is the sandbox's saveOnStop.")
        private @Nullable SaveOnStop save;

        @Override
        Resource change(SandboxOperations sandboxes, Resource sandbox) {
            return sandboxes.stop(sandbox, save);
        }
    }

    @Command(name = "start", description = "Starts a stopped sandbox from what it has saved.")
    public static final class Start extends StateVerb {
        @Override
        Resource change(SandboxOperations sandboxes, Resource sandbox) {
            return sandboxes.start(sandbox);
        }
    }
}
