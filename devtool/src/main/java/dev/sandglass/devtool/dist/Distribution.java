package dev.sandglass.devtool.dist;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Python;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Packages the chart, the command and the clients, from the jars that Maven has built. Each goes into a given folder. */
public record Distribution(Project project, Tools tools) {
    private static final String COMMAND = "operator/cli";
    private static final String CHART = "helm/sandglass";
    private static final String DEFAULT_IMAGE = "  repository: sandglass\n";

    /** Returns the chart's archive. */
    public Path chart(Path folder) throws IOException {
        return pack(project.resolve(CHART), folder);
    }

    /**
     * As {@link #chart}, with another default for {@code image.repository}. The tag stays empty and names no digest,
     * because {@code helm upgrade --reuse-values} would keep it, and with it the old image.
     */
    Path chartWithImage(String repository, Path folder) throws IOException {
        Path copy = Files.createTempDirectory("sandglass-chart-");
        try {
            Command.of("cp", "--recursive", "--no-target-directory", project.resolve(CHART), copy)
                    .output();
            // As text, since `helm show values` prints the comments.
            String values = Files.readString(copy.resolve("values.yaml"));
            if (!values.contains(DEFAULT_IMAGE)) {
                throw new Failure("%s/values.yaml lacks the line \"%s\", which a release replaces"
                        .formatted(CHART, DEFAULT_IMAGE.strip()));
            }
            Disk.write(
                    copy.resolve("values.yaml"), values.replace(DEFAULT_IMAGE, "  repository: " + repository + "\n"));
            return pack(copy, folder);
        } finally {
            Disk.deleteTree(copy);
        }
    }

    private Path pack(Path chart, Path folder) throws IOException {
        Command.of(tools.path(Tool.HELM), "package", chart, "--destination", folder)
                .output();
        return Disk.list(folder, "sandglass-*.tgz").get(0);
    }

    /** Returns the command's archive. */
    public Path command(Path folder) throws IOException {
        String name = "sandglass-command-" + version();
        Path home = folder.resolve(name);
        writeLaunchers(home);
        for (Path jar : Disk.list(libraries(), "*.jar")) {
            Files.copy(jar, Disk.withParents(home.resolve("lib").resolve(jar.getFileName())));
        }
        Files.copy(project.resolve("LICENSE"), home.resolve("LICENSE"));
        Command.of("tar", "--create", "--gzip", "--file", name + ".tar.gz")
                .with("--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=u=rwX,go=rX", name)
                .in(folder)
                .output();
        Disk.deleteTree(home);
        return folder.resolve(name + ".tar.gz");
    }

    /** Puts launchers in {@code home/bin} that run whatever was built last. */
    public void linkCommand(Path home) throws IOException {
        writeLaunchers(home);
        Files.createSymbolicLink(home.resolve("lib"), libraries());
    }

    /** Returns a Maven repository with the client, and with the module and the parent that its pom names. */
    public Path client(Path folder) throws IOException {
        Path repository = folder.resolve("maven");
        Files.copy(project.resolve("pom.xml"), artifact(repository, "sandglass-parent", ".pom"));
        addModule(repository, "operator/api", "sandglass-api");
        addModule(repository, COMMAND, "sandglass-client");
        return repository;
    }

    /** Returns the Python client's wheel. */
    public Path wheel(Path folder) throws IOException {
        Command.of(Python.interpreter(project, tools.cache()), "-m", "hatchling", "build", "--target=wheel")
                .with("--directory", folder)
                .in(project.resolve(Python.CLIENT))
                .output();
        return Disk.list(folder, "sandglass-*.whl").get(0);
    }

    public String version() throws IOException {
        Path file = project.resolve(COMMAND + "/target/maven-archiver/pom.properties");
        if (!Files.exists(file)) {
            throw new Failure(COMMAND + " has not been built; run `make build`");
        }
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            properties.load(reader);
        }
        return properties.getProperty("version");
    }

    private void addModule(Path repository, String module, String id) throws IOException {
        Path jar = artifact(repository, id, ".jar");
        Files.copy(libraries().resolve(jar.getFileName()), jar);
        Files.copy(project.resolve(module + "/pom.xml"), artifact(repository, id, ".pom"));
        Command.of(Jvm.home().resolve("bin/jar"), "--create", "--file", artifact(repository, id, "-sources.jar"))
                .with("-C", project.resolve(module + "/src/main/java"), ".")
                .output();
    }

    private Path artifact(Path repository, String id, String ending) throws IOException {
        String version = version();
        return Disk.withParents(
                repository.resolve("dev/sandglass/%s/%s/%s-%s%s".formatted(id, version, id, version, ending)));
    }

    private void writeLaunchers(Path home) throws IOException {
        Disk.writeProgram(
                home.resolve("bin/sandglass"),
                Files.readString(project.resolve(COMMAND + "/src/main/sh/sandglass.sh")));
        Files.createSymbolicLink(home.resolve("bin/kubectl-sandglass"), Path.of("sandglass"));
    }

    private Path libraries() {
        return project.resolve(COMMAND + "/target/lib");
    }
}
