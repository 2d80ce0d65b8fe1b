package dev.sandglass.e2e.harness.runner;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.cluster.Cluster;
import dev.sandglass.devtool.cluster.Units;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** One k3s node in Docker. k3s runs under a supervisor, so that the agent can restart it without ending the container. */
public final class K3sCluster implements Cluster {
    private static final String IMAGE = "rancher/k3s:v1.34.3-k3s1";
    private static final String NODE = "k3s";

    /** Testcontainers reads the container's output to learn that k3s has started. */
    private static final String UNIT = """
            mount --make-rshared /
            exec k3s server --node-name=%s --tls-san=%s --disable=traefik,metrics-server,servicelb >/proc/1/fd/1 2>&1""";

    private final Project project;
    private final Path folder;
    private final K3sContainer container = new K3sContainer(DockerImageName.parse(IMAGE));

    private K3sCluster(Project project) {
        this.project = project;
        this.folder = project.temporaryCluster("k3s");
    }

    public static K3sCluster start(Project project, Tools tools, Images images) throws IOException {
        if (!DockerClientFactory.instance().isDockerAvailable()) {
            throw new Failure("CLUSTER=k3s needs a Docker engine; start one, or use CLUSTER=local");
        }
        var cluster = new K3sCluster(project);
        cluster.boot();
        var clients = new Clients(tools, cluster.kubeconfig());
        eventually("the k3s node")
                .until(() -> clients.kubectl("wait", "node/" + NODE, "--for=condition=Ready")
                        .run()
                        .succeeded());
        cluster.load(images.busybox());
        return cluster;
    }

    private void boot() throws IOException {
        Path root = folder.resolve("root");
        var units = new Units(root);
        units.add("k3s", UNIT.formatted(NODE, container.getHost()));
        units.readyWhen("k3s", "/bin/sh -c '/bin/ctr version && /bin/kubectl get --raw=/readyz'");
        try (Stream<Path> files = Files.walk(root)) {
            files.filter(Files::isRegularFile)
                    .forEach(file -> container.withCopyFileToContainer(
                            MountableFile.forHostPath(file, 0755), "/" + root.relativize(file)));
        }
        container
                .withCreateContainerCmdModifier(create -> create.withEntrypoint(Units.SUPERVISOR))
                .withStartupTimeout(Duration.ofMinutes(5))
                .start();
        Disk.write(kubeconfig(), container.getKubeConfigYaml());
    }

    /** Where there is Docker, the image under test is the Dockerfile's. */
    public Path buildDockerfile() {
        Path archive = folder.resolve("sandglass.tar");
        Command.of("docker", "build", "--tag", Images.SANDGLASS, project.root())
                .timeout(Duration.ofMinutes(20))
                .output();
        Command.of("docker", "save", "--output", archive, Images.SANDGLASS).output();
        return archive;
    }

    @Override
    public Path kubeconfig() {
        return folder.resolve("kubeconfig");
    }

    @Override
    public List<String> nodes() {
        return List.of(NODE);
    }

    @Override
    public Command onNode(String node, String... command) {
        return Command.of("docker", "exec", "--interactive", container.getContainerId())
                .withAll(List.of(command));
    }

    @Override
    public void close() {
        container.stop();
        Disk.deleteTree(folder);
    }
}
