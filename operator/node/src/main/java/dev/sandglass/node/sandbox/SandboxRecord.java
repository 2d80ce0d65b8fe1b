package dev.sandglass.node.sandbox;

import dev.sandglass.node.host.HostProcess;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agent must know to find a sandbox again after a restart. The clock is not here: the sandbox holds it.
 *
 * @param runscRoot the node's folder in which runsc keeps its containers' state
 * @param engine the digest of the engine that runs it
 * @param sentry null until its clock has been set
 * @param hideNetSysctls whether runsc's faulty check of the network namespace may be stepped around
 */
public record SandboxRecord(
        String id,
        PodId pod,
        String runscRoot,
        String engine,
        List<String> flags,
        @Nullable HostProcess sentry,
        boolean hideNetSysctls) {

    public SandboxRecord withSentry(HostProcess found, boolean hide) {
        return new SandboxRecord(id, pod, runscRoot, engine, flags, found, hide);
    }

    boolean running() {
        return sentry != null && sentry.alive();
    }
}
