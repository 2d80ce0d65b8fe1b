package dev.sandglass.node;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.UnsupportedNodes;
import dev.sandglass.node.install.Containerd;
import dev.sandglass.node.install.Installer;
import dev.sandglass.node.install.NodeFolders;
import dev.sandglass.node.install.RestartLease;
import dev.sandglass.node.install.Shim;
import dev.sandglass.node.process.Host;
import io.fabric8.kubernetes.api.model.NodeSystemInfo;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether Sandglass can run on this kind of node at all, and the handler in its containerd. */
final class NodeSetup {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(60);

    private final KubernetesClient client;
    private final NodeOptions options;
    private final Host host;
    private final Path launcher;
    private @Nullable NodeSystemInfo system;
    private @Nullable Installer installer;

    NodeSetup(KubernetesClient client, NodeOptions options, Host host, Path launcher) {
        this.client = client;
        this.options = options;
        this.host = host;
        this.launcher = launcher;
    }

    /** Comes before the self-test, which would fail on such a node with advice that does not help. */
    void requireSuitable() throws IOException {
        Optional<String> unsupported = unsupported();
        if (unsupported.isPresent()) {
            throw new IOException("not supported: " + unsupported.get());
        }
        Path program = host.file(launcher);
        if (Files.exists(program) && !Files.isExecutable(program)) {
            throw new IOException(options.folders().data()
                    + " is mounted noexec; set agent.dataDir to a folder where programs may run, such as "
                    + Names.COS_DATA_DIR + " on Container-Optimized OS");
        }
    }

    void install() throws IOException {
        installer().install();
    }

    void uninstall() throws IOException {
        if (unsupported().isEmpty()) {
            installer().uninstall();
        }
    }

    private Optional<String> unsupported() {
        try {
            if (system == null) {
                system = client.nodes()
                        .withName(options.name)
                        .require()
                        .getStatus()
                        .getNodeInfo();
            }
            return UnsupportedNodes.cause(system.getOsImage(), system.getContainerRuntimeVersion());
        } catch (KubernetesClientException e) {
            return Optional.empty(); // An API server that is away is no reason to refuse sandboxes.
        }
    }

    private Installer installer() throws IOException {
        if (installer == null) {
            NodeFolders folders = options.folders();
            installer = new Installer(
                    host,
                    new Containerd(host, Shim.containerdSocket(), options.containerdConfig, START_TIMEOUT),
                    new RestartLease(client, options.name, Clock.systemUTC()),
                    folders,
                    launcher);
        }
        return installer;
    }
}
