package dev.sandglass.cli;

import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.output.ResourceFormatter;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "clock",
        description = "Shows a sandbox's clock, or sets, advances or speeds it up while it runs.",
        customSynopsis = {
            "${ROOT-COMMAND-NAME} clock [OPTIONS] SANDBOX",
            "       ${ROOT-COMMAND-NAME} clock set|advance|rate [OPTIONS] SANDBOX VALUE"
        },
        subcommands = {ClockChangeVerb.SetDate.class, ClockChangeVerb.Advance.class, ClockChangeVerb.SetRate.class})
final class ClockVerb extends Verb {
    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(
            arity = "0..1",
            paramLabel = "SANDBOX",
            converter = ResourceName.SandboxName.class,
            description = "Its name. Write sandbox/rate for one that is named like a command.")
    private @Nullable String name;

    @Override
    public Integer call() {
        if (name == null) {
            throw usageError("the sandbox is missing; give its name, after set, advance or rate for a change");
        }
        try (Cluster cluster = connect()) {
            Resource sandbox = cluster.get(Kind.SANDBOX, name);
            output.print(out(), sandbox, new ResourceFormatter(Instant.now()).clockDescription(sandbox));
            return 0;
        }
    }
}
