package dev.sandglass.cli;

import dev.sandglass.cli.options.CompletionCandidates;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.output.ResourceFormatter;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        aliases = "ls",
        description = "Lists sandboxes, with their guests' present times, and pools, snapshots and shared clocks.")
final class ListVerb extends Verb {
    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Lists those of every namespace.")
    private boolean allNamespaces;

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(
            arity = "0..1",
            paramLabel = "KIND",
            completionCandidates = CompletionCandidates.Kinds.class,
            description = "Only one of ${COMPLETION-CANDIDATES}.")
    private @Nullable Kind only;

    @Override
    public Integer call() {
        try (Cluster cluster = connect()) {
            List<Resource> found = (only == null ? Stream.of(Kind.values()) : Stream.of(only))
                    .flatMap(kind -> list(cluster, kind).stream())
                    .toList();
            if (found.isEmpty() && output.isText()) {
                err().println("Nothing found in "
                        + (allNamespaces ? "any namespace" : "the namespace " + cluster.namespace()));
            }
            output.print(out(), found, new ResourceFormatter(Instant.now()).tables(found, allNamespaces));
            return 0;
        }
    }

    /** Someone with the right to see only sandboxes still gets those. */
    private List<Resource> list(Cluster cluster, Kind kind) {
        try {
            return cluster.list(kind, allNamespaces);
        } catch (SandglassException e) {
            boolean optional = only == null && kind != Kind.SANDBOX;
            if (!optional || !(ClientReason.FORBIDDEN.matches(e) || ClientReason.NOT_INSTALLED.matches(e))) {
                throw e;
            }
            warn(kind.noun() + "s are left out: " + e.getMessage());
            return List.of();
        }
    }
}
