package dev.sandglass.node;

import dev.sandglass.node.snapshot.store.StorageOptions;
import dev.sandglass.node.watch.CachedFields;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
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

    @Mixin
    NodeOptions node = new NodeOptions();

    @Option(names = "--port", description = "The port for health probes and metrics.")
    private int port = 8080;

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
        try (KubernetesClient client = new KubernetesClientBuilder()
                .withKubernetesSerialization(CachedFields.serialization())
                .build()) {
            interruptAtShutdown(Thread.currentThread());
            new Agent(client, node).run(storage, port);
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
