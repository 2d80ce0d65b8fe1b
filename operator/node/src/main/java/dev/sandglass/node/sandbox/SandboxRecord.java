package dev.sandglass.node.sandbox;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.host.HostProcess;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agent must know to find a sandbox again after a restart.
 *
 * @param runscRoot the node's folder in which runsc keeps its containers' state
 * @param engine the digest of the engine that runs it
 * @param sentry null until its clock has been set
 * @param firstReport what was read back from it at its start. A pod may end before any report has reached the API server
 */
public record SandboxRecord(
        String id,
        PodId pod,
        String runscRoot,
        String engine,
        List<String> flags,
        @Nullable HostProcess sentry,
        @Nullable NodeReport firstReport) {

    public SandboxRecord started(HostProcess found, NodeReport report) {
        return new SandboxRecord(id, pod, runscRoot, engine, flags, found, report);
    }

    boolean running() {
        return sentry != null && sentry.alive();
    }
}
