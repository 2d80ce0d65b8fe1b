package dev.sandglass.cli;

import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "info", description = "Describes a sandbox, with its guest's present time, or a pool or a snapshot.")
final class InfoVerb extends Verb {
    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(paramLabel = "NAME", description = Reference.DESCRIPTION)
    private Reference reference = new Reference(Kind.SANDBOX, "");

    @Override
    public Integer call() {
        try (Cluster cluster = connect()) {
            Resource resource = cluster.get(reference.kind(), reference.name());
            output.print(out(), resource, new Views(Instant.now()).description(resource));
            return 0;
        }
    }
}
