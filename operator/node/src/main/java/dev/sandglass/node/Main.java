package dev.sandglass.node;

import dev.sandglass.node.host.NodeFolders;
import dev.sandglass.node.selftest.RuntimeProver;
import dev.sandglass.node.storage.StorageOptions;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reads the agent's command line, and runs it until it is told to stop. */
@Command(
        name = "sandglass-agent",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Prepares this node for Sandglass, and gives its sandboxes their clocks.")
public final class Main implements Callable<Integer> {
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

    @Option(names = "--node-name", required = true, description = "The name of this node's Node object.")
    private String nodeName = "";

    @Option(names = "--port", description = "The port for health probes and metrics.")
    private int port = 8080;

    @Option(names = "--platform", description = "gVisor's platform: systrap or ptrace.")
    private String platform = "systrap";

    @Option(names = "--runsc", description = "auto (the node's, else the image's), image, or a path on the node.")
    private String runsc = "auto";

    @Option(names = "--image-runsc", description = "Where the image has its runsc.")
    private Path imageRunsc = Path.of("/opt/sandglass/runsc/runsc");

    @Option(names = "--containerd-config", description = "containerd's configuration file, if it is in no usual place.")
    private @Nullable Path containerdConfig;

    @Mixin
    StorageOptions storage = new StorageOptions();

    public static void main(String[] args) {
        int code = new CommandLine(new Main()).execute(args);
        // After a stop signal, System.exit would block for ever, while the shutdown hook waits for this thread.
        if (code != 0) {
            System.exit(code);
        }
    }

    @Override
    public Integer call() throws IOException {
        Agent agent = new Agent(
                nodeName,
                NodeFolders.standard(),
                new RuntimeProver.Choices(runsc, imageRunsc, platform),
                containerdConfig);
        try (KubernetesClient client = new KubernetesClientBuilder().build()) {
            interruptAtShutdown(Thread.currentThread());
            agent.run(client, storage, port);
        }
        return 0;
    }

    /** Lets a stop signal wait for the main thread to get out of a change to containerd's configuration. */
    private static void interruptAtShutdown(Thread main) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            main.interrupt();
            try {
                main.join(STOP_TIMEOUT.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }));
    }
}
