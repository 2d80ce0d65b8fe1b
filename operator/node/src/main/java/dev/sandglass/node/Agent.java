package dev.sandglass.node;

import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.files.FileSnapshots;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.NativePrograms;
import dev.sandglass.node.host.NodeFolders;
import dev.sandglass.node.install.Installer;
import dev.sandglass.node.launch.ContainerRestores;
import dev.sandglass.node.launch.LauncherServer;
import dev.sandglass.node.launch.SandboxCreation;
import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.selftest.RuntimeProver;
import dev.sandglass.node.snapshot.Capturer;
import dev.sandglass.node.snapshot.Containers;
import dev.sandglass.node.snapshot.Restores;
import dev.sandglass.node.snapshot.SnapshotApi;
import dev.sandglass.node.snapshot.SnapshotFetcher;
import dev.sandglass.node.snapshot.SnapshotReconciler;
import dev.sandglass.node.snapshot.SnapshotUpkeep;
import dev.sandglass.node.storage.SnapshotStore;
import dev.sandglass.node.storage.StorageOptions;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts the agent's parts together, and runs them until its thread is interrupted. */
final class Agent {
    private final String nodeName;
    private final NodeFolders folders;
    private final NativePrograms programs;
    private final Host host;
    private final EngineStore engines;
    private final Sandboxes sandboxes;
    private final NodeReadiness readiness;
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Agent(String nodeName, NodeFolders folders, RuntimeProver.Choices choices, @Nullable Path containerdConfig)
            throws IOException {
        this.nodeName = nodeName;
        this.folders = folders;
        folders.create();
        programs = NativePrograms.installIn(folders.programs());
        host = Host.ofInit(programs);
        engines = new EngineStore(folders.engines(), host);
        sandboxes = Sandboxes.load(folders.sandboxes(), host, programs.launcher(), engines);
        readiness = new NodeReadiness(
                new RuntimeProver(host, programs, folders, engines, choices),
                new Installer(host, containerdConfig, programs.launcher()));
    }

    void run(KubernetesClient client, StorageOptions storage, int port) throws IOException {
        registerGauges();
        SnapshotApi api = new SnapshotApi(client);
        Containers containers = new Containers(host, sandboxes);
        FileSnapshots files = new FileSnapshots(host, programs);
        try (SnapshotStore store =
                        SnapshotStore.open(storage, folders.snapshots(), engines, clusterId(client, storage));
                PodReconciler pods = new PodReconciler(client, nodeName, sandboxes, metrics)) {
            Restores restores = new Restores(
                    new SnapshotFetcher(api, store, nodeName), sandboxes, pods, containers, files, folders.restores());
            Capturer capturer = new Capturer(store, sandboxes, pods, containers, files, metrics);
            try (SnapshotReconciler snapshots = new SnapshotReconciler(api, nodeName, store, capturer);
                    SnapshotUpkeep snapshotUpkeep = new SnapshotUpkeep(api, snapshots, store, restores);
                    LauncherServer launcher = LauncherServer.listen(
                            folders.socket(),
                            new SandboxCreation(host, readiness, sandboxes, restores, pods, metrics),
                            new ContainerRestores(sandboxes, restores, pods))) {
                Probes probes = new Probes(
                        port, () -> healthProblem(launcher), () -> readinessProblem(pods, snapshots), metrics);
                try (probes) {
                    pods.start();
                    snapshots.start();
                    snapshotUpkeep.start();
                    new Upkeep(readiness, new NodeLabel(client, nodeName), sandboxes, pods, engines, store).run();
                }
            }
        }
    }

    /** Kubernetes gives a cluster no id, so the UID of a namespace that cannot be deleted stands in. */
    private static String clusterId(KubernetesClient client, StorageOptions storage) {
        return storage.namesBucket()
                ? client.namespaces()
                        .withName("kube-system")
                        .require()
                        .getMetadata()
                        .getUid()
                : "";
    }

    private static Optional<String> healthProblem(LauncherServer launcher) {
        return launcher.isListening() ? Optional.empty() : Optional.of("not listening for the launcher");
    }

    private Optional<String> readinessProblem(PodReconciler pods, SnapshotReconciler snapshots) {
        SelfTestReport report = readiness.report();
        if (!report.passed()) {
            return Optional.of(report.message());
        }
        return pods.isWatching() && snapshots.isWatching()
                ? Optional.empty()
                : Optional.of("not watching this node's pods and snapshots");
    }

    private void registerGauges() {
        new JvmMemoryMetrics().bindTo(metrics);
        Gauge.builder("sandglass.agent.ready", () -> readiness.report().passed() ? 1 : 0)
                .description("1 if this node takes sandboxes")
                .register(metrics);
        Gauge.builder("sandglass.agent.sandboxes", sandboxes::countRunning)
                .description("Sandboxes that run on this node")
                .register(metrics);
    }
}
