package dev.sandglass.node.launch;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.Release;
import dev.sandglass.node.process.HostProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** For a gVisor that {@link Release#refusesNewKernelsNetworks}. {@code pod_network_2024.c} is the other side. */
final class PodNetwork2024 {
    private PodNetwork2024() {}

    /**
     * Whether the launcher is to step around that check. runsc takes the addresses out of its sentry's network
     * namespace, so that must really be the pod's and not the node's.
     */
    static boolean hidesSysctls(Engine engine, HostProcess sentry, Path podsNamespace) throws IOException {
        Path namespace = sentry.file("ns/net");
        return Release.of(engine.version()).refusesNewKernelsNetworks()
                && Files.isSameFile(namespace, podsNamespace)
                && !Files.isSameFile(namespace, Path.of("/proc/1/ns/net"));
    }
}
