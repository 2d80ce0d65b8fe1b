package dev.sandglass.controller;

import dev.sandglass.api.node.Probes;
import dev.sandglass.controller.kube.Scope;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.pool.PoolCache;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.RuntimeInfo;
import io.javaoperatorsdk.operator.monitoring.micrometer.MicrometerMetricsV2;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Wires the controller together and runs it until the process is told to end. */
@Command(
        name = "sandglass-controller",
        description = "Turns Sandboxes into pods, keeps their pools, and orders their snapshots.",
        showDefaultValues = true)
public final class Main implements Callable<Integer> {
    @Option(names = "--port", description = "The port of /healthz, /readyz and /metrics.")
    private int port = 8080;

    @Option(names = "--lease-namespace", description = "The namespace of the Lease for leader election.")
    private String leaseNamespace = "sandglass-system";

    @Option(names = "--namespace", description = "A namespace to serve; repeat it for more. Without any, all.")
    private List<String> namespaces = new ArrayList<>();

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        WatchHealth watches = new WatchHealth(namespaces);
        KubernetesClient client = Clients.create(Config.autoConfigure(null), watches);
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        List.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new UptimeMetrics())
                .forEach(jvm -> jvm.bindTo(meters));
        String identity = Objects.requireNonNullElse(
                System.getenv("HOSTNAME"), UUID.randomUUID().toString());
        Leadership leadership = new Leadership(client, leaseNamespace, identity);
        NodeWatch nodes = new NodeWatch(client);
        Operator operator = operator(client, leadership, nodes, meters);

        nodes.start();
        operator.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            operator.stop();
            nodes.close();
            leadership.resign();
        }));
        // A standby is as ready as the leader, or no rollout would end.
        Supplier<Optional<String>> problem = () -> watches.problem().or(() -> stoppedInformers(nodes, operator));
        Probes probes = new Probes(port, problem, problem, meters::scrape);
        try (probes) {
            Thread.currentThread().join();
        }
        return 0;
    }

    private Operator operator(KubernetesClient client, Leadership leadership, NodeWatch nodes, MeterRegistry meters) {
        Operator operator = new Operator(settings -> settings.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withLeaderElectionConfiguration(leadership.configuration())
                .withExecutorService(Reconcilers.threads())
                // The first lists come in small pages. The chart's startup probe waits as long.
                .withCacheSyncTimeout(Duration.ofMinutes(5))
                .withReconciliationTerminationTimeout(Duration.ofSeconds(10))
                .withMetrics(MicrometerMetricsV2.newBuilder(meters).build()));
        Executor delayed = CompletableFuture.delayedExecutor(
                PoolCache.DELAY.toMillis(), TimeUnit.MILLISECONDS, Executors.newSingleThreadExecutor());
        new Reconcilers(client, nodes, meters, Clock.systemUTC())
                .register(operator, Scope.of(namespaces), delayed, new SecureRandom());
        return operator;
    }

    private static Optional<String> stoppedInformers(NodeWatch nodes, Operator operator) {
        if (!nodes.isRunning()) {
            return Optional.of("an informer has stopped: nodes");
        }
        RuntimeInfo runtime = operator.getRuntimeInfo();
        return runtime.allEventSourcesAreHealthy()
                ? Optional.empty()
                : Optional.of("an informer has stopped: " + runtime.unhealthyEventSources());
    }
}
