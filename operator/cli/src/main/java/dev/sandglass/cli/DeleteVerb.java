package dev.sandglass.cli;

import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Deletes sandboxes, pools, snapshots and shared clocks, and waits until they have gone.")
final class DeleteVerb extends Verb {
    @Option(names = "--ignore-not-found", description = "Succeeds for what does not exist.")
    private boolean ignoreNotFound;

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Parameters(arity = "1..*", paramLabel = "NAME", description = ResourceName.DESCRIPTION)
    private List<ResourceName> references = new ArrayList<>();

    @Override
    public Integer call() {
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            // All are asked for before any is awaited, since a snapshot stays for as long as a pool names it.
            List<ResourceName> distinct = references.stream().distinct().toList();
            List<Resource> deleted = new ArrayList<>();
            distinct.forEach(reference -> delete(cluster, reference).ifPresent(deleted::add));
            boolean succeeded = ignoreNotFound || deleted.size() == distinct.size();
            for (Resource resource : deleted) {
                succeeded &= awaitGone(waiter(cluster, timeout), resource);
            }
            return succeeded ? 0 : 1;
        }
    }

    /** Empty if it does not exist. */
    private Optional<Resource> delete(Cluster cluster, ResourceName reference) {
        try {
            Resource resource = cluster.get(reference.kind(), reference.name());
            cluster.delete(resource);
            return Optional.of(resource);
        } catch (SandglassException e) {
            if (!ClientReason.NOT_FOUND.matches(e)) {
                throw e;
            }
            if (!ignoreNotFound) {
                warn(e.getMessage());
            }
            return Optional.empty();
        }
    }

    /** False if it stays, because a pool names it. */
    private boolean awaitGone(Waiter waiter, Resource resource) {
        try {
            waiter.untilGone(resource);
            out().println(resource + " is deleted");
            return true;
        } catch (SandglassException e) {
            if (!ClientReason.IN_USE.matches(e)) {
                throw e;
            }
            warn(e.getMessage());
            return false;
        }
    }
}
