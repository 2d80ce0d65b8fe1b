package dev.sandglass.node;

import dev.sandglass.api.node.Probes;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.engine.Rebuilder;
import dev.sandglass.node.follow.SharedClocks;
import dev.sandglass.node.install.NodeFolders;
import dev.sandglass.node.launch.LauncherServer;
import dev.sandglass.node.launch.SandboxCalls;
import dev.sandglass.node.launch.SandboxCreation;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.NativePrograms;
import dev.sandglass.node.sandbox.PodClocks;
import dev.sandglass.node.sandbox.PodFollowers;
import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.selftest.RuntimeTester;
import dev.sandglass.node.snapshot.Capturer;
import dev.sandglass.node.snapshot.Containers;
import dev.sandglass.node.snapshot.Restores;
import dev.sandglass.node.snapshot.SnapshotApi;
import dev.sandglass.node.snapshot.SnapshotFetcher;
import dev.sandglass.node.snapshot.SnapshotMaintenance;
import dev.sandglass.node.snapshot.SnapshotReconciler;
import dev.sandglass.node.snapshot.files.FileSnapshots;
import dev.sandglass.node.snapshot.memory.CheckpointWriter;
import dev.sandglass.node.snapshot.memory.CpuFeatures;
import dev.sandglass.node.snapshot.store.SnapshotStore;
import dev.sandglass.node.snapshot.store.StorageOptions;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;

/** Puts the agent's parts together, and runs them until its thread is interrupted. */
final class Agent {
    private static final Duration UNTIL_STOPPED = Duration.ofNanos(Long.MAX_VALUE);

    private final KubernetesClient client;
    private final NodeOptions options;
    private final NodeFolders folders;
    private final NativePrograms programs;
    private final Host host;
    private final EngineStore engines;
    private final Sandboxes sandboxes;
    private final NodeReadiness readiness;
    private final NodeLabel label;
    private final SnapshotApi api;
    private final Removal removal;
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Agent(KubernetesClient client, NodeOptions options) throws IOException {
        this.client = client;
        this.options = options;
        folders = options.folders();
        folders.create();
        programs = NativePrograms.installIn(folders.programs());
        host = Host.ofInit(programs);
        engines = new EngineStore(folders.engines(), host);
        sandboxes = Sandboxes.load(folders.sandboxes(), host, programs.launcher(), engines);
        NodeSetup setup = new NodeSetup(client, options, host, programs.launcher());
        readiness = new NodeReadiness(
                new RuntimeTester(host, programs, folders, engines, options.runtime()),
                setup,
                CpuFeatures.askedOf(options.runtime().imageRunsc()));
        label = new NodeLabel(client, options.name, new StartupTaint(options.sandboxNodes));
        api = new SnapshotApi(client);
        removal = new Removal(options, host, setup, label, api);
    }

    void run(StorageOptions storage, int port) throws IOException {
        registerGauges();
        try {
            // A sandbox may have come between the last look and the closing of the launcher's socket.
            while (!isToUninstall()) {
                serve(storage, port);
            }
            Probes probes = new Probes(port, Optional::empty, removal::problem, metrics::scrape);
            try (probes) {
                removal.carryOut();
                Deadline.sleep(UNTIL_STOPPED);
            }
        } catch (InterruptedIOException e) {
            if (!Thread.currentThread().isInterrupted()) {
                throw e;
            }
        }
    }

    private boolean isToUninstall() {
        return options.uninstall && removal.mayBegin();
    }

    private void serve(StorageOptions storage, int port) throws IOException {
        String nodeName = options.name;
        Containers containers = new Containers(host, sandboxes);
        FileSnapshots files = new FileSnapshots(host, programs);
        Rebuilder rebuilder = new Rebuilder(engines, options.trustedGvisors(host));
        try (SnapshotStore store = SnapshotStore.open(
                        storage, folders.snapshots(), engines, rebuilder, clusterId(client, storage));
                SharedClocks clocks = new SharedClocks(client, nodeName);
                PodReconciler pods = new PodReconciler(
                        client,
                        nodeName,
                        sandboxes,
                        new PodClocks(new PodFollowers(host, sandboxes, clocks)),
                        metrics)) {
            PodFollowers followers = new PodFollowers(host, sandboxes, clocks);
            followers.resumeAll();
            clocks.start(pods::clockChanged);
            Restores restores = new Restores(
                    new SnapshotFetcher(api, store, nodeName), sandboxes, pods, containers, files, folders.restores());
            Capturer capturer = new Capturer(
                    store, sandboxes, pods, containers, files, new CheckpointWriter(host, programs), metrics);
            NodeMaintenance maintenance = new NodeMaintenance(readiness, label, sandboxes, pods, engines, store);
            try (SnapshotReconciler snapshots = new SnapshotReconciler(api, nodeName, store, capturer);
                    SnapshotMaintenance snapshotMaintenance = new SnapshotMaintenance(api, snapshots, store, restores);
                    LauncherServer launcher = LauncherServer.listen(
                            folders.socket(),
                            new SandboxCreation(
                                    host,
                                    readiness,
                                    sandboxes,
                                    restores,
                                    pods,
                                    followers,
                                    options.memoryLoanBytes(),
                                    metrics),
                            new SandboxCalls(sandboxes, restores, pods))) {
                Probes probes = new Probes(
                        port,
                        () -> healthProblem(launcher),
                        () -> readinessProblem(maintenance, pods, snapshots),
                        metrics::scrape);
                try (probes) {
                    pods.start();
                    snapshots.start();
                    snapshotMaintenance.start();
                    maintenance.runUntil(this::isToUninstall);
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

    /** An agent whose node refuses sandboxes is ready too, or it would hold up the upgrade of all the others. */
    private Optional<String> readinessProblem(
            NodeMaintenance maintenance, PodReconciler pods, SnapshotReconciler snapshots) {
        if (options.uninstall) {
            return removal.problem();
        }
        if (!maintenance.hasPublished()) {
            return Optional.of(
                    "no verdict is published yet: " + readiness.report().message());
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
        Gauge.builder("sandglass.agent.sandboxes", () -> sandboxes.running().size())
                .description("Sandboxes that run on this node")
                .register(metrics);
    }
}
