package dev.sandglass.cli;

import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Plan;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.Sandboxes;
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
final class Create extends Verb {
    @Mixin
    private SandboxOptions options = new SandboxOptions();

    @Option(
            names = "--ttl",
            paramLabel = "DURATION",
            description = "Ends the sandbox this long after it is ready, and deletes it a minute later.")
    private @Nullable String ttl;

    @Mixin
    private Patience patience = new Patience();

    @Mixin
    private Output output = new Output();

    @Parameters(
            paramLabel = "COMMAND",
            description = "Replaces the image's entrypoint. The sandbox ends when this command does.")
    private List<String> command = new ArrayList<>();

    Plan plan() {
        Plan plan = options.toPlan(this, afterSeparator(command));
        if (ttl == null) {
            return plan;
        }
        // The delay lets whoever waits read why a sandbox has failed.
        return plan.withLifetime("ttl", Patience.positive("--ttl", ttl))
                .withLifetime("deleteAfterFinished", Duration.ofMinutes(1));
    }

    @Override
    public Integer call() {
        Plan plan = plan();
        Duration timeout = patience.timeout();
        try (Cluster cluster = connect()) {
            Sandboxes sandboxes = new Sandboxes(waits(cluster, timeout));
            Resource ready = awaitLasting(sandboxes, sandboxes.submit(plan, Map.of()));
            output.print(out(), ready, Summaries.of(ready, Instant.now()));
            return 0;
        }
    }

    /** What does not become ready is left, to be looked at or mended, and the error says so. */
    static Resource awaitLasting(Sandboxes sandboxes, Resource submitted) {
        try {
            return sandboxes.awaitReady(submitted);
        } catch (SandglassException e) {
            throw e.reason().equals("NotFound")
                    ? e
                    : new SandglassException(
                            e.reason(),
                            e.getMessage() + "\nIt still exists; to remove it: sandglass delete "
                                    + Reference.to(submitted),
                            e);
        }
    }
}
