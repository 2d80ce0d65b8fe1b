package dev.sandglass.devtool.cluster;

import dev.sandglass.devtool.dist.Distribution;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Poll;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The Helm release of Sandglass on a cluster. */
public final class Release {
    public static final String NAME = "sandglass";
    public static final String NAMESPACE = "sandglass-system";
    public static final String CONTROLLER = "deployment/sandglass-controller";
    public static final String AGENT = "daemonset/sandglass-agent";

    private final Project project;
    private final Clients clients;

    public Release(Project project, Clients clients) {
        this.project = project;
        this.clients = clients;
    }

    /** Installs or upgrades the chart with these values, and waits until sandboxes can start. */
    public void install(String... values) throws IOException {
        apply(values);
        awaitReady();
        // kubectl renews its cache of kinds for an unknown kind, but not for an unknown category such as sandglass.
        clients.kubectl("api-resources").run();
    }

    /** As {@link #install}, without the wait. Values of an earlier call are forgotten. */
    public void apply(String... values) {
        try {
            // From the packaged chart and outside the checkout, so that every test runs on what users get.
            Path folder = Files.createTempDirectory("sandglass-chart-");
            try {
                apply(new Distribution(project, clients.tools()).chart(folder), values);
            } finally {
                Disk.deleteTree(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void apply(Path chart, String... values) {
        Command helm = clients.helm("upgrade", "--install", NAME, chart.toString())
                .with("--namespace", NAMESPACE, "--create-namespace", "--reset-values");
        // Helm 4 refuses to change a field that kubectl has touched since, as a test does when it scales.
        if (clients.hasHelm4()) {
            helm.with("--force-conflicts");
        }
        List.of(values).forEach(value -> helm.with("--set", value));
        helm.output();
    }

    /** Replaces the pods, so that they run the image that was loaded last. */
    public void restart() {
        kubectl("delete", "pods", "--selector=app.kubernetes.io/name=" + NAME).output();
    }

    /** Outlasts failing requests, because on k3s the agent's arrival restarts the API server too. */
    public void awaitReady() throws IOException {
        try {
            Poll.until("the controller and the agents", () -> {
                Result unlabelled = kubectl("get", "nodes", "--output=name")
                        .with("--selector=kubernetes.io/os=linux,sandglass.dev/ready!=true")
                        .run();
                return unlabelled.succeeded()
                        && unlabelled.stdout().isBlank()
                        && isRolledOut(CONTROLLER)
                        && isRolledOut(AGENT);
            });
        } catch (Failure e) {
            throw new Failure("Sandglass did not become ready: " + e.getMessage() + "\n" + describe(), e);
        }
    }

    private boolean isRolledOut(String workload) {
        return kubectl("rollout", "status", workload, "--timeout=20s").run().succeeded();
    }

    /** The release's pods, warnings and latest log lines. */
    public String describe() {
        return kubectl("get", "pods", "--output=wide").run().output()
                + kubectl("events", "--types=Warning").run().output()
                + kubectl(
                                "logs",
                                "--selector=app.kubernetes.io/name=" + NAME,
                                "--prefix",
                                "--tail=60",
                                "--ignore-errors")
                        .run()
                        .output();
    }

    private Command kubectl(String... arguments) {
        return clients.kubectl("--namespace", NAMESPACE).withAll(List.of(arguments));
    }
}
