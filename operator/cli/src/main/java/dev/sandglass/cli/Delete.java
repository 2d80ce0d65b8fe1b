package dev.sandglass.cli;

import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "delete", description = "Deletes sandboxes, pools and snapshots, and waits until they have gone.")
final class Delete extends Verb {
    @Option(names = "--ignore-not-found", description = "Succeeds for what does not exist.")
    private boolean ignoreNotFound;

    @Mixin
    private Patience patience = new Patience();

    @Parameters(arity = "1..*", paramLabel = "NAME", description = Reference.DESCRIPTION)
    private List<Reference> references = new ArrayList<>();

    @Override
    public Integer call() {
        Duration timeout = patience.timeout();
        try (Cluster cluster = connect()) {
            int exitCode = 0;
            // All are asked for before any is awaited, since a snapshot stays for as long as a pool names it.
            List<Resource> deleted = new ArrayList<>();
            for (Reference reference : references.stream().distinct().toList()) {
                try {
                    Resource resource = cluster.get(reference.kind(), reference.name());
                    cluster.delete(resource);
                    deleted.add(resource);
                } catch (SandglassException e) {
                    if (!e.reason().equals("NotFound")) {
                        throw e;
                    }
                    if (!ignoreNotFound) {
                        err().println("sandglass: " + e.getMessage());
                        exitCode = 1;
                    }
                }
            }
            for (Resource resource : deleted) {
                try {
                    waits(cluster, timeout).untilGone(resource);
                    out().println(resource + " is deleted");
                } catch (SandglassException e) {
                    if (!e.reason().equals("InUse")) {
                        throw e;
                    }
                    err().println("sandglass: " + e.getMessage());
                    exitCode = 1;
                }
            }
            return exitCode;
        }
    }
}
