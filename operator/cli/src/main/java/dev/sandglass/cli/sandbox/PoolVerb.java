package dev.sandglass.cli.sandbox;

import dev.sandglass.cli.Verb;
import picocli.CommandLine.Command;

@Command(
        name = "pool",
        description = "Creates a pool. The commands list, info and delete work on pools too.",
        customSynopsis = "${ROOT-COMMAND-NAME} pool create [OPTIONS] NAME --size N [-- COMMAND...]",
        subcommands = PoolCreateVerb.class)
public final class PoolVerb extends Verb {
    @Override
    public Integer call() {
        throw usageError("the command is missing; write pool create NAME --size N, or list pools");
    }
}
