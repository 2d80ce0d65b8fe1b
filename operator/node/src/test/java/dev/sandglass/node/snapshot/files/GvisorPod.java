package dev.sandglass.node.snapshot.files;

import dev.sandglass.node.io.Json;
import dev.sandglass.node.process.Host;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A real gVisor sandbox whose app containers are made as containerd makes them, with no cluster. */
final class GvisorPod implements Closeable {
    private static final String SANDBOX = "sandbox";

    private final Path folder;
    private final Path image;
    private final List<String> runsc;
    private final Map<String, Host.Running> starts = new HashMap<>();

    GvisorPod(String program, Path folder, Path image) throws IOException {
        this.folder = folder;
        this.image = image;
        this.runsc = List.of(
                program,
                "--root=" + folder.resolve("state"),
                "--overlay2=root:self",
                "--platform=systrap",
                "--network=none",
                "--ignore-cgroups");
        start(define(SANDBOX, "/bin/tree", false, List.of()));
    }

    /** A container of user 1000 with no capabilities, and with a volume of its own at each of {@code volumes}. */
    GuestContainer define(String id, String command, boolean readOnly, List<String> volumes) throws IOException {
        Path bundle = Files.createDirectories(folder.resolve(id));
        TestImage.run("cp", "-a", image, bundle.resolve("rootfs"));
        List<Object> mounts = new ArrayList<>();
        for (String volume : volumes) {
            Path source = Files.createDirectories(bundle.resolve("volumes" + volume));
            mounts.add(Map.of("destination", volume, "type", "bind", "source", source.toString()));
        }
        Path hosts = Files.writeString(bundle.resolve("hosts"), id);
        mounts.add(Map.of("destination", "/etc/hosts", "type", "bind", "source", hosts.toString()));
        Map<String, Object> process = Map.of(
                "user", Map.of("uid", 1000, "gid", 1000),
                "args", List.of(command, "serve"),
                "env", List.of("PATH=/work:/bin"),
                "cwd", "/work",
                "capabilities", Map.of());
        Map<String, String> annotations = Map.of(
                "io.kubernetes.cri.container-type",
                id.equals(SANDBOX) ? "sandbox" : "container",
                "io.kubernetes.cri.sandbox-id",
                SANDBOX);
        List<?> namespaces = Stream.of("pid", "network", "ipc", "uts", "mount")
                .map(type -> Map.of("type", type))
                .toList();
        Map<String, Object> spec = Map.of(
                "ociVersion",
                "1.0.0",
                "root",
                Map.of("path", "rootfs", "readonly", readOnly),
                "process",
                process,
                "mounts",
                mounts,
                "annotations",
                annotations,
                "linux",
                Map.of("namespaces", namespaces));
        Files.writeString(bundle.resolve("config.json"), Json.write(spec));
        return new GuestContainer(id, bundle, runsc);
    }

    void start(GuestContainer container) throws IOException {
        run("create", "--bundle=" + container.bundle(), container.id());
        Host.Running start = TestImage.HOST.start(command("start", container.id()));
        starts.put(container.id(), start);
        start.output(TestImage.TIMEOUT);
    }

    /** What an app container has printed so far: it has the streams of its {@code runsc start}. */
    String log(GuestContainer container) throws IOException {
        return Objects.requireNonNull(starts.get(container.id())).output(TestImage.TIMEOUT);
    }

    /** Runs the image's program as root. */
    String tree(GuestContainer container, String... arguments) throws IOException {
        List<String> command = command("exec", "--user=0:0", "--cwd=/");
        Stream.of("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "MKNOD")
                .forEach(name -> command.add("--cap=CAP_" + name));
        command.addAll(List.of(container.id(), "/bin/tree"));
        command.addAll(List.of(arguments));
        return TestImage.HOST.run(TestImage.TIMEOUT, command);
    }

    String run(String... arguments) throws IOException {
        return TestImage.HOST.run(TestImage.TIMEOUT, command(arguments));
    }

    private List<String> command(String... arguments) {
        List<String> command = new ArrayList<>(runsc);
        command.addAll(List.of(arguments));
        return command;
    }

    @Override
    public void close() throws IOException {
        for (var start : starts.entrySet()) {
            start.getValue().close();
            if (!start.getKey().equals(SANDBOX)) {
                run("delete", "--force", start.getKey());
            }
        }
        run("delete", "--force", SANDBOX);
        Path gofersNetwork = folder.resolve("state/null-netns");
        if (Files.exists(gofersNetwork)) {
            TestImage.run("umount", gofersNetwork);
        }
    }
}
