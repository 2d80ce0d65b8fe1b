package dev.sandglass.e2e.harness;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.cluster.Cluster;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.local.LocalCluster;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.runner.ExistingCluster;
import dev.sandglass.e2e.harness.runner.K3sCluster;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Assumptions;

/** A cluster that end-to-end tests share, with the chart installed and the {@link Images} loaded. */
public final class TestCluster implements AutoCloseable {
    private final Project project;
    private final Cluster cluster;
    private final Clients clients;
    private final KubernetesClient client;
    private final Release release;
    private final Component controller;
    private final Component agent;
    private boolean upgraded;

    private TestCluster(Project project, Cluster cluster, Tools tools) {
        this.project = project;
        this.cluster = cluster;
        this.clients = new Clients(tools, cluster.kubeconfig());
        Config config = Config.fromKubeconfig(cluster.kubeconfig().toFile());
        config.setRequestTimeout(60_000);
        this.client = new KubernetesClientBuilder().withConfig(config).build();
        this.release = new Release(project, clients);
        this.controller = new Component(Release.CONTROLLER, "controller", clients, client, cluster);
        this.agent = new Component(Release.AGENT, "agent", clients, client, cluster);
    }

    /** Opens {@code local}, {@code up} (what {@code make up} left, as it is), {@code k3s}, or a kubeconfig's cluster. */
    public static TestCluster open(String name, String backEnd) throws IOException {
        Project project = Project.find();
        Tools tools = Tools.ofUser();
        try (Images images = new Images(project, tools)) {
            Cluster cluster = switch (backEnd) {
                case "local" -> LocalCluster.start(project.temporaryCluster(name), localNodes(), tools, images);
                case "up" -> LocalCluster.attach(project.standingCluster());
                case "k3s" -> K3sCluster.start(project, tools, images);
                default -> ExistingCluster.attach(project.root().resolve(Path.of(backEnd)), tools);
            };
            try {
                var opened = new TestCluster(project, cluster, tools);
                if (backEnd.equals("local")) {
                    opened.installNamesake();
                }
                // Before the chart, because the agent restarts containerd when it arrives.
                cluster.load(images.programs());
                cluster.load(images.jvm());
                if (!backEnd.equals("up")) {
                    cluster.load(
                            cluster instanceof K3sCluster k3s && !Images.isGiven()
                                    ? k3s.buildDockerfile()
                                    : images.sandglass());
                    opened.release.install();
                }
                return opened;
            } catch (IOException | RuntimeException e) {
                cluster.close();
                throw e;
            }
        }
    }

    /** Another project's kind Sandbox, which kubectl prefers to ours. So the tests, and the manual in them, must say which they mean. */
    private void installNamesake() {
        kubectl("create", "--filename=-").input("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: sandboxes.agents.example.com}
                spec:
                  group: agents.example.com
                  scope: Namespaced
                  names: {kind: Sandbox, plural: sandboxes, shortNames: [sandbox]}
                  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
                """).output();
    }

    /** Starts a local cluster for an {@link OwnCluster} class to close, with no chart and no image but busybox. */
    public static TestCluster startBare(String name, List<Stack> nodes) throws IOException {
        Project project = Project.find();
        Tools tools = Tools.ofUser();
        try (Images images = new Images(project, tools)) {
            return new TestCluster(
                    project, LocalCluster.start(project.temporaryCluster(name), nodes, tools, images), tools);
        }
    }

    /** The stack that this run tests. */
    public static Stack stack() {
        return Stack.valueOf(System.getProperty("sandglass.stack", "current").toUpperCase(Locale.ROOT));
    }

    private static List<Stack> localNodes() {
        return LocalCluster.nodesWith(stack(), stack() == Stack.OLD ? 1 : 2);
    }

    public Project project() {
        return project;
    }

    public Clients clients() {
        return clients;
    }

    /** Do not close it. */
    public KubernetesClient client() {
        return client;
    }

    /** End it with {@code run()} for the exit code and output, or {@code output()} if it must succeed. */
    public Command kubectl(String... arguments) {
        return clients.kubectl(arguments);
    }

    public Command helm(String... arguments) {
        return clients.helm(arguments);
    }

    public List<String> nodes() {
        return cluster.nodes();
    }

    public Command onNode(String node, String... command) {
        return cluster.onNode(node, command);
    }

    /** Runs a script on a node, where each of its commands must succeed, and returns what it printed. */
    public String sh(String node, String script) {
        return onNode(node, "sh", "-ec", script).output();
    }

    /** Whether this is the local cluster, for tests of what only it promises. */
    public boolean isLocal() {
        return cluster instanceof LocalCluster;
    }

    /** Imports an image into every node. */
    public void load(Path image) {
        cluster.load(image);
    }

    public Component controller() {
        return controller;
    }

    public Component agent() {
        return agent;
    }

    public Release release() {
        return release;
    }

    /** Upgrades the release with values such as {@code agent.runsc=image}, without waiting for its pods. */
    public void upgrade(String... values) {
        upgraded = true;
        release.apply(values);
    }

    /**
     * Starts a bucket that the agents can reach, and creates its Secret. Pass its {@link TestBucket#chartValues} to
     * {@link #upgrade}, and close it at the end. On any but the local cluster, this skips the test.
     */
    public TestBucket startBucket() throws IOException {
        if (!(cluster instanceof LocalCluster local)) {
            return Assumptions.abort("only the local cluster has a bucket");
        }
        client.resource(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace(Release.NAMESPACE)
                        .withName(TestBucket.SECRET)
                        .endMetadata()
                        .withStringData(TestBucket.CREDENTIALS)
                        .build())
                .serverSideApply();
        return TestBucket.start(local.serverEntry(), local.serverAddress());
    }

    /** A further namespace, for the caller to close. */
    public TestNamespace newNamespace(String prefix) {
        return new TestNamespace(prefix.toLowerCase(Locale.ROOT), clients, client);
    }

    /** What to print after a failure in that namespace. */
    public String describe(TestNamespace namespace) {
        return namespace.describe() + release.describe();
    }

    public void restore() throws IOException {
        if (upgraded) {
            release.apply();
        }
        controller.restore();
        agent.restore();
        if (upgraded) {
            release.awaitReady();
            upgraded = false;
        }
    }

    @Override
    public void close() throws IOException {
        try (cluster) {
            client.close();
        }
    }
}
