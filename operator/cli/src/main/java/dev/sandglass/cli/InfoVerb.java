package dev.sandglass.cli;

import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.output.ResourceFormatter;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "info",
        description = "Describes a sandbox, with its guest's present time, or a pool, a snapshot or a shared clock.")
final class InfoVerb extends Verb {
    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(paramLabel = "NAME", description = ResourceName.DESCRIPTION)
    private ResourceName reference = new ResourceName(Kind.SANDBOX, "");

    @Override
    public Integer call() {
        try (Cluster cluster = connect()) {
            Resource resource = cluster.get(reference.kind(), reference.name());
            output.print(out(), resource, new ResourceFormatter(Instant.now()).description(resource));
            return 0;
        }
    }
}
