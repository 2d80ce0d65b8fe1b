package dev.sandglass.node;

import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.NativePrograms;
import dev.sandglass.node.host.NodeFolders;
import dev.sandglass.node.install.Installer;
import dev.sandglass.node.launch.LauncherServer;
import dev.sandglass.node.launch.SandboxCreation;
import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.selftest.RuntimeProver;
import dev.sandglass.node.storage.StorageOptions;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Puts the agent together, and runs it until it is told to stop. */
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
        NodeFolders folders = NodeFolders.standard();
        folders.create();
        NativePrograms programs = NativePrograms.installIn(folders.programs());
        Host host = Host.ofInit(programs);
        EngineStore engines = new EngineStore(folders.engines(), host);
        Sandboxes sandboxes = Sandboxes.load(folders.sandboxes(), host, programs.launcher(), engines);
        NodeReadiness readiness = new NodeReadiness(
                new RuntimeProver(
                        host, programs, folders, engines, new RuntimeProver.Choices(runsc, imageRunsc, platform)),
                new Installer(host, containerdConfig, programs.launcher()));
        PrometheusMeterRegistry metrics = metrics(readiness, sandboxes);

        try (KubernetesClient client = new KubernetesClientBuilder().build();
                PodReconciler pods = new PodReconciler(client, nodeName, sandboxes, metrics);
                LauncherServer launcher = LauncherServer.listen(
                        folders.socket(),
                        new SandboxCreation(host, readiness, sandboxes, pods::sandboxChanged, metrics))) {
            Probes probes =
                    new Probes(port, () -> healthProblem(launcher), () -> readinessProblem(readiness, pods), metrics);
            try (probes) {
                pods.start();
                interruptAtShutdown(Thread.currentThread());
                new Upkeep(readiness, new NodeLabel(client, nodeName), sandboxes, pods, engines).run();
            }
        }
        return 0;
    }

    private static Optional<String> healthProblem(LauncherServer launcher) {
        return launcher.isListening() ? Optional.empty() : Optional.of("not listening for the launcher");
    }

    private static Optional<String> readinessProblem(NodeReadiness readiness, PodReconciler pods) {
        SelfTestReport report = readiness.report();
        if (!report.passed()) {
            return Optional.of(report.message());
        }
        return pods.isWatching() ? Optional.empty() : Optional.of("not watching this node's pods");
    }

    private static PrometheusMeterRegistry metrics(NodeReadiness readiness, Sandboxes sandboxes) {
        PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new JvmMemoryMetrics().bindTo(metrics);
        Gauge.builder("sandglass.agent.ready", () -> readiness.report().passed() ? 1 : 0)
                .description("1 if this node takes sandboxes")
                .register(metrics);
        Gauge.builder("sandglass.agent.sandboxes", sandboxes::countRunning)
                .description("Sandboxes that run on this node")
                .register(metrics);
        return metrics;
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
