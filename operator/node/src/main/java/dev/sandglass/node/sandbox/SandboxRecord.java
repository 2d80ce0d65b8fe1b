package dev.sandglass.node.sandbox;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.clock.SentrySocket;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import dev.sandglass.node.watch.PodId;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the agent must know to find a sandbox again after a restart.
 *
 * @param runscRoot the node's folder in which runsc keeps its containers' state
 * @param bundle the node's path of its OCI bundle, beside which its containers have theirs
 * @param engine the digest of the engine that runs it
 * @param sentry null until its clock has been set
 * @param firstReport what was read back from it at its start, or why it will never start. A pod may end before any
 *     report has reached the API server
 */
public record SandboxRecord(
        String id,
        PodId pod,
        String runscRoot,
        String bundle,
        String engine,
        List<String> flags,
        @Nullable Origin origin,
        @Nullable HostProcess sentry,
        @Nullable NodeReport firstReport) {

    /**
     * The snapshot that a sandbox restores, in its pod's namespace.
     *
     * @param containers the names of those that it holds
     */
    public record Origin(String name, String uid, Set<String> containers) {}

    public SandboxRecord {
        if (Stream.of(id, pod, runscRoot, bundle, engine, flags).anyMatch(Objects::isNull)) {
            throw new IllegalArgumentException("a sandbox's record lacks a field");
        }
    }

    /** A sandbox that the launcher has asked for, before anything is chosen for it. */
    public static SandboxRecord requested(String id, PodId pod, Path runscRoot, Path bundle, Engine nodesEngine) {
        return new SandboxRecord(
                id, pod, runscRoot.toString(), bundle.toString(), nodesEngine.digest(), List.of(), null, null, null);
    }

    public SandboxRecord runOn(Engine chosen, List<String> chosenFlags, @Nullable Origin snapshot) {
        return new SandboxRecord(
                id, pod, runscRoot, bundle, chosen.digest(), chosenFlags, snapshot, sentry, firstReport);
    }

    public SandboxRecord started(HostProcess found, NodeReport report) {
        return new SandboxRecord(id, pod, runscRoot, bundle, engine, flags, origin, found, report);
    }

    public SandboxRecord failed(NodeReport.Failure failure) {
        return new SandboxRecord(
                id, pod, runscRoot, bundle, engine, flags, origin, sentry, NodeReport.failed(id, failure));
    }

    SentrySocket socketOn(Host host) {
        return new SentrySocket(host, Path.of(runscRoot), id);
    }

    public boolean running() {
        return sentry != null && sentry.alive();
    }
}
