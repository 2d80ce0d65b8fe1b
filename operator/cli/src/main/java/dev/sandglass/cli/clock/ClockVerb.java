package dev.sandglass.cli.clock;

import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.output.ResourceFormatter;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "clock",
        description = "Shows a sandbox's clock or a shared one, or sets, advances or speeds it up while it runs.",
        customSynopsis = {
            "${ROOT-COMMAND-NAME} clock [OPTIONS] NAME",
            "       ${ROOT-COMMAND-NAME} clock set|advance|rate [OPTIONS] NAME VALUE",
            "       ${ROOT-COMMAND-NAME} clock create [OPTIONS] NAME"
        },
        subcommands = {
            ClockChangeVerb.SetDate.class,
            ClockChangeVerb.Advance.class,
            ClockChangeVerb.SetRate.class,
            ClockCreateVerb.class
        })
public final class ClockVerb extends Verb {
    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            converter = ResourceName.SandboxOrClock.class,
            description = "A sandbox's name, or clock/NAME. Write sandbox/rate for one that is named like a command.")
    private @Nullable ResourceName name;

    @Override
    public Integer call() {
        if (name == null) {
            throw usageError("the sandbox is missing; give its name, after set, advance or rate for a change");
        }
        try (Cluster cluster = connect()) {
            Resource sandbox = cluster.get(name.kind(), name.name());
            output.print(out(), sandbox, new ResourceFormatter(Instant.now()).clockDescription(sandbox));
            return 0;
        }
    }
}
