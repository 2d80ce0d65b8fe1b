package dev.sandglass.devtool;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.dist.Distribution;
import dev.sandglass.devtool.dist.Publication;
import dev.sandglass.devtool.dist.ReleaseFiles;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.image.ImageArchive;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.local.LocalCluster;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.devtool.tools.Pin;
import dev.sandglass.devtool.tools.Python;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the Makefile's targets run. */
@CommandLine.Command(name = "devtool")
public final class Main {
    private final Project project = Project.find();
    private final Tools tools = Tools.ofUser();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((exception, command, parsed) -> {
                    if (!(exception instanceof Failure)) {
                        throw exception;
                    }
                    System.err.println("sandglass: " + exception.getMessage());
                    return 1;
                })
                .execute(arguments));
    }

    @CommandLine.Command(name = "up", description = "Starts a cluster with the chart installed, and leaves it running.")
    void up(
            @Option(names = "--nodes", defaultValue = "1") int nodes,
            @Option(names = "--stack", defaultValue = "current") Stack stack,
            @Option(names = "--bare") boolean bare)
            throws IOException {
        try (Images images = new Images(project, tools);
                LocalCluster cluster = boot(project.standingCluster(), LocalCluster.nodesWith(stack, nodes), images)) {
            // From here on, a failure leaves something worth looking at.
            cluster.keep();
            if (!bare) {
                install(cluster, images);
            }
        }
        System.out.println("The cluster is up. To use it: . .cluster/env");
    }

    @CommandLine.Command(
            name = "runsc",
            description = "Prints the path of a stack's runsc, for tests that run it bare.")
    void runsc(@Parameters(paramLabel = "STACK") Stack stack) throws IOException {
        System.out.println(stack.runsc(tools));
    }

    @CommandLine.Command(name = "python", description = "Prints the path of a Python that has the pinned packages.")
    void python() throws IOException {
        System.out.println(Python.interpreter(project, tools.cache()));
    }

    @CommandLine.Command(name = "pin", description = "Fills in the digests of pins.txt, and builds its programs.")
    void pin() throws IOException {
        Pin.resolveAll(project, tools.path(Tool.GO));
        System.out.println("gVisor is in " + tools.gvisor());
        System.out.println("containerd is in " + tools.containerd());
    }

    @CommandLine.Command(name = "down", description = "Removes the running cluster.")
    void down() throws IOException {
        LocalCluster.destroy(project.standingCluster());
    }

    @CommandLine.Command(name = "load", description = "Imports an image into every node.")
    void load(@Parameters(paramLabel = "IMAGE") Path archive) throws IOException {
        LocalCluster.attach(project.standingCluster()).load(archive);
    }

    @CommandLine.Command(name = "reload", description = "Rolls the current image and chart out to the running cluster.")
    void reload() throws IOException {
        LocalCluster cluster = LocalCluster.attach(project.standingCluster());
        try (Images images = new Images(project, tools)) {
            cluster.load(images.sandglass());
        }
        Release release = release(cluster);
        release.restart();
        release.install();
    }

    @CommandLine.Command(
            name = "demo",
            description = "Shows a Sandbox's clock on a cluster that is removed afterwards.")
    void demo() throws IOException {
        Path folder = project.temporaryCluster("demo");
        try (Images images = new Images(project, tools);
                LocalCluster cluster = boot(folder, List.of(Stack.CURRENT), images)) {
            install(cluster, images);
            new Demo(cluster, new Clients(tools, cluster.kubeconfig()), System.out).show();
        }
        LocalCluster.destroy(folder);
    }

    @CommandLine.Command(name = "image", description = "Writes the Sandglass image to a tar file.")
    void image(@Parameters(paramLabel = "FILE") Path file) throws IOException {
        try (Images images = new Images(project, tools)) {
            Files.move(images.sandglass(), Disk.withParents(file), StandardCopyOption.REPLACE_EXISTING);
        }
        System.out.println("Wrote " + Images.SANDGLASS + " to " + file);
    }

    @CommandLine.Command(name = "dist", description = "Packages the chart, the command and the clients in target/dist.")
    void dist() throws IOException {
        Path folder = project.resolve("target/dist");
        Disk.deleteTree(folder);
        Distribution distribution = new Distribution(project, tools);
        for (Path part : List.of(
                distribution.chart(folder),
                distribution.command(folder),
                distribution.client(folder),
                distribution.wheel(folder))) {
            System.out.println("Wrote " + project.root().relativize(part));
        }
    }

    @CommandLine.Command(name = "release-check", description = "Checks a release's tag and registry.")
    void releaseCheck(
            @Option(names = "--tag", required = true) String tag,
            @Option(names = "--registry", required = true) String registry)
            throws IOException {
        System.out.println("The image will be "
                + Publication.of(new Distribution(project, tools), tag, registry)
                        .image());
    }

    @CommandLine.Command(name = "release-files", description = "Writes the files of a release to target/release.")
    void releaseFiles(
            @Option(names = "--tag", required = true) String tag,
            @Option(names = "--registry", required = true) String registry,
            @Parameters(paramLabel = "IMAGE") Path image)
            throws IOException {
        Distribution distribution = new Distribution(project, tools);
        Path folder = project.resolve("target/release");
        new ReleaseFiles(distribution, Publication.of(distribution, tag, registry), Path.of("syft"))
                .write(ImageArchive.read(image), folder);
        for (Path file : Disk.list(folder, "*")) {
            System.out.println("Wrote " + project.root().relativize(file));
        }
    }

    @CommandLine.Command(name = "lint-chart", description = "Runs helm lint.")
    void lintChart() {
        System.out.println(Command.of(tools.path(Tool.HELM), "lint", "--strict", project.resolve("helm/sandglass"))
                .output());
    }

    @CommandLine.Command(
            name = "count-tests",
            description = "Sums up the test reports, and fails if tests did not run.")
    void countTests() throws IOException {
        TestCounts.report(project, System.out);
    }

    private LocalCluster boot(Path folder, List<Stack> nodes, Images images) throws IOException {
        System.out.println("Starting a cluster");
        return LocalCluster.start(folder, nodes, tools, images);
    }

    private void install(LocalCluster cluster, Images images) throws IOException {
        System.out.println("Installing Sandglass");
        cluster.load(images.sandglass());
        release(cluster).install();
    }

    private Release release(LocalCluster cluster) {
        return new Release(project, new Clients(tools, cluster.kubeconfig()));
    }
}
