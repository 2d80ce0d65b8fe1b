package dev.sandglass.devtool.image;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Sha256;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Writes images as tar files in the format of {@code docker save}. Closing it deletes them. */
public final class Images implements AutoCloseable {
    public static final String SANDGLASS = "sandglass:0.1.0";
    public static final String PAUSE = "sandglass-pause:1";
    public static final String BUSYBOX = "busybox:stable";

    /** Busybox, and each e2e/src/test/c/NAME.c as the static program /bin/NAME. */
    public static final String PROGRAMS = "sandglass-test-programs:1";

    /** Busybox and {@code java}, with the tests' package {@code dev.sandglass.e2e.guest} on its class path. */
    public static final String JVM = "sandglass-test-jvm:1";

    /** Busybox, and 20,000 files of 10 KiB in 1,000 folders. */
    public static final String LARGE = "sandglass-test-large:1";

    /** Debian 13 with PostgreSQL, Redis, nginx, cron, Python, Node.js and sudo. */
    public static final String WORKBENCH = "sandglass-test-workbench:1";

    /** The workbench with the command {@code python}, as the images of Python's makers have it. */
    public static final String PYTHON = "sandglass-test-python:1";

    private static final String GIVEN = "SANDGLASS_ARCHIVE";
    private static final String JRE = "/opt/sandglass/jre";
    private static final String GUEST_PACKAGE = "dev/sandglass/e2e/guest/";

    private final ObjectMapper json = new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);
    private final Project project;
    private final Tools tools;
    private final Path work;

    public Images(Project project, Tools tools) throws IOException {
        this.project = project;
        this.tools = tools;
        this.work = Files.createTempDirectory(Files.createDirectories(project.resolve("devtool/target")), "images-");
        // Ctrl-C would otherwise leave some hundred megabytes.
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Whether the user has given an archive to run in place of the checkout's image. */
    public static boolean isGiven() {
        return !System.getenv().getOrDefault(GIVEN, "").isEmpty();
    }

    /** The given archive under the chart's name, or else what the Dockerfile builds, from Maven's jars. */
    public Path sandglass() throws IOException {
        if (isGiven()) {
            return ImageArchive.read(project.resolve(System.getenv(GIVEN)))
                    .copyAs("docker.io/library/" + SANDGLASS, work.resolve("given.tar"));
        }
        Path gvisor = tools.gvisor();
        Layer engine = cached("runsc", stamp(gvisor), tar -> tar.tree("opt/sandglass/runsc/", gvisor));
        Layer application = layer(tar -> {
            addModule(tar, "controller", "controller.jar");
            addModule(tar, "node", "agent.jar");
        });
        return image(
                SANDGLASS,
                Map.of("Entrypoint", List.of(JRE + "/bin/java"), "User", "65532:65532"),
                runtime(),
                engine,
                application);
    }

    public Path pause() throws IOException {
        Layer layer = layer(tar -> tar.file("pause", compile(project.resolve("devtool/src/main/c/pause.c"))));
        return image(PAUSE, Map.of("Entrypoint", List.of("/pause")), layer);
    }

    public Path busybox() throws IOException {
        return image(BUSYBOX, shell("PATH=/bin"), busyboxLayer());
    }

    public Path programs() throws IOException {
        Layer programs = layer(tar -> {
            tar.folder("bin");
            for (Path source : Disk.list(project.resolve("e2e/src/test/c"), "*.c")) {
                Path program = compile(source);
                tar.file("bin/" + program.getFileName(), program);
            }
        });
        return image(PROGRAMS, shell("PATH=/bin"), busyboxLayer(), programs);
    }

    public Path jvm() throws IOException {
        Layer classes = layer(tar ->
                tar.tree("opt/guest/" + GUEST_PACKAGE, project.resolve("e2e/target/test-classes/" + GUEST_PACKAGE)));
        return image(
                JVM, shell("PATH=/bin:" + JRE + "/bin", "CLASSPATH=/opt/guest"), runtime(), busyboxLayer(), classes);
    }

    public Path large() throws IOException {
        Layer files = layer(tar -> {
            for (int file = 0; file < 20_000; file++) {
                tar.text("usr/share/%d/%d".formatted(file / 20, file), "x".repeat(10 << 10));
            }
        });
        return image(LARGE, shell("PATH=/bin"), busyboxLayer(), files);
    }

    /** An image with that static program alone, as its entrypoint. */
    public Path ofProgram(String name, Path program) throws IOException {
        return image(name, Map.of("Entrypoint", List.of("/program")), layer(tar -> tar.file("program", program)));
    }

    public Path workbench(String name) throws IOException {
        return image(name, shell("PATH=/usr/sbin:/usr/bin"), workbenchLayer());
    }

    public Path python() throws IOException {
        Layer command = layer(tar -> tar.link("usr/bin/python", "python3"));
        return image(PYTHON, shell("PATH=/usr/sbin:/usr/bin"), workbenchLayer(), command);
    }

    private Layer workbenchLayer() throws IOException {
        Path root = tools.workbench();
        return Layer.in(tools.cache().entry("layer-" + root.getFileName(), empty -> Layer.ofSystem(empty, root)));
    }

    private void addModule(Layer.Writer tar, String module, String jar) throws IOException {
        Path target = project.resolve("operator/" + module + "/target");
        if (!Files.exists(target.resolve(jar))) {
            throw new Failure(target.resolve(jar) + " has not been built; run `make build`");
        }
        tar.file("opt/sandglass/" + jar, target.resolve(jar));
        tar.tree("opt/sandglass/lib/", target.resolve("lib"));
    }

    private Layer runtime() throws IOException {
        Path script = project.resolve("scripts/runtime-root.sh");
        String inputs = Files.readString(script)
                + stamp(Jvm.home().resolve("lib/modules"))
                + stamp(Path.of("/lib64/ld-linux-x86-64.so.2"));
        return cached("runtime", inputs, tar -> {
            Path root = work.resolve("runtime");
            Command.of(script, Jvm.home(), root).output();
            tar.tree("", root);
        });
    }

    private Layer busyboxLayer() throws IOException {
        Path busybox = tools.path(Tool.BUSYBOX);
        return layer(tar -> {
            tar.file("bin/busybox", busybox);
            for (String applet : Command.of(busybox, "--list").output().lines().toList()) {
                if (!applet.equals("busybox")) {
                    tar.link("bin/" + applet, "busybox");
                }
            }
            tar.text("etc/passwd", "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n");
            tar.text("etc/group", "root:x:0:\nnobody:x:65534:\n");
            for (String folder : List.of("home", "root", "tmp", "var")) {
                tar.folder(folder);
            }
        });
    }

    /** Links glibc, which reads the clock through the vDSO as most programs in a guest do. */
    private Path compile(Path source) {
        Path program = work.resolve(source.getFileName().toString().replaceFirst("\\.c$", ""));
        Command.of("gcc", "-O2", "-static", "-s", "-pthread", "-Wall", "-Wextra", "-Werror", "-fanalyzer")
                .with("-o", program, source, "-lm")
                .output();
        return program;
    }

    private Layer layer(Layer.Contents contents) throws IOException {
        return Layer.write(Files.createTempDirectory(work, "layer-"), contents);
    }

    private Layer cached(String name, String inputs, Layer.Contents contents) throws IOException {
        return Layer.in(tools.cache()
                .entry("layer-" + name + "-" + Sha256.shortOf(inputs), folder -> Layer.write(folder, contents)));
    }

    private static String stamp(Path file) throws IOException {
        return file.toRealPath() + " " + Files.size(file) + " " + Files.getLastModifiedTime(file);
    }

    private static Map<String, Object> shell(String... environment) {
        return Map.of("Cmd", List.of("sh"), "Env", List.of(environment));
    }

    private Path image(String name, Map<String, Object> settings, Layer... stack) throws IOException {
        List<Layer> layers = List.of(stack);
        List<String> digests =
                layers.stream().map(layer -> "sha256:" + layer.digest()).toList();
        List<String> files =
                layers.stream().map(layer -> layer.digest() + ".tar").toList();
        var config = Map.of(
                "architecture",
                "amd64",
                "os",
                "linux",
                "config",
                settings,
                "rootfs",
                Map.of("type", "layers", "diff_ids", digests));
        var manifest = List.of(Map.of("Config", "config.json", "RepoTags", List.of(name), "Layers", files));
        Path archive = work.resolve(name.replace(':', '-') + ".tar");
        Layer.writeTar(archive, tar -> {
            tar.text("manifest.json", json.writeValueAsString(manifest));
            tar.text("config.json", json.writeValueAsString(config));
            for (Layer layer : layers) {
                tar.file(layer.digest() + ".tar", layer.file());
            }
        });
        return archive;
    }

    @Override
    public void close() {
        Disk.deleteTree(work);
    }
}
