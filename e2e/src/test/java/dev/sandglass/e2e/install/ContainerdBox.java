package dev.sandglass.e2e.install;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.devtool.cluster.Units;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.node.install.Containerd;
import dev.sandglass.node.install.Installer;
import dev.sandglass.node.install.NodeFolders;
import dev.sandglass.node.install.RestartTurns;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A real containerd in namespaces of its own, among the files of one {@link Shape}, with no kubelet. */
final class ContainerdBox implements AutoCloseable {
    static final Path DATA = Path.of("/var/lib/sandglass");

    /** Each turn that an installer took, and each end of one. */
    final List<String> turns = new ArrayList<>();

    private final Path root;
    private final Shape shape;
    private final Process unshare;
    private final List<String> entry;
    private final Host host;
    private String turnOf = "";

    ContainerdBox(Path root, Stack stack, Shape shape) throws IOException {
        this.root = root;
        this.shape = shape;
        Tools tools = Tools.ofUser();
        Path programs = stack == Stack.CURRENT ? tools.containerd() : tools.oldStack();
        for (String program : List.of("containerd", "ctr")) {
            Disk.link(programs.resolve(program), root.resolve("usr/local/bin/" + program));
        }
        for (Map.Entry<String, String> file : shape.files().entrySet()) {
            Disk.write(file(file.getKey()), file.getValue());
        }
        Units units = new Units(root);
        units.add(shape.unit(), "echo >>/var/starts\n" + shape.start());
        units.readyWhen(shape.unit(), "ctr --connect-timeout=1s --address=" + shape.socket() + " version");
        Files.createDirectories(root.resolve("var"));
        String boot = """
                mount -n -t tmpfs tmpfs /run
                mount -n -t tmpfs tmpfs /sys/fs/cgroup
                mkdir /run/opt && mount -n --bind /run/opt /opt
                for folder in etc var usr/local; do mount -n --bind "$folder" "/$folder"; done
                cd /
                exec %s""".formatted(Units.SUPERVISOR);
        unshare = Command.of("unshare", "--mount", "--pid", "--net", "--kill-child", "--mount-proc", "sh", "-ec", boot)
                .env("PATH", "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
                .in(root)
                .start(root.resolve("boot.log"));
        try {
            eventually("the box to boot").until(() -> Files.exists(file("/var/starts")));
            String init =
                    Long.toString(unshare.children().findFirst().orElseThrow().pid());
            entry = List.of("nsenter", "--target", init, "--mount", "--pid", "--net");
            host = new Host(Path.of("/proc", init, "root"), entry);
            sh("systemctl start " + shape.unit());
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** The installer of an agent that has just started. */
    Installer newAgent() {
        return newAgent(DATA, Duration.ofMinutes(2));
    }

    Installer newAgent(Path data, Duration startTimeout) {
        RestartTurns recorded = new RestartTurns() {
            @Override
            public void take() throws IOException {
                if (!turnOf.isEmpty()) {
                    throw new WaitingException(turnOf);
                }
                turns.add("take");
            }

            @Override
            public void end() {
                if (turns.size() % 2 == 1) {
                    turns.add("end");
                }
            }
        };
        return new Installer(
                host,
                new Containerd(host, Path.of(shape.socket()), null, startTimeout),
                recorded,
                new NodeFolders(data, Path.of("/run/sandglass")),
                data.resolve("bin/sandglass-launcher"));
    }

    void giveTurnTo(String node) {
        turnOf = node;
    }

    /** A file under {@code /etc}, {@code /var} or {@code /usr/local}. */
    Path file(String path) {
        return root.resolve(path.substring(1));
    }

    String sh(String script) {
        return Command.of()
                .withAll(entry)
                .with("sh", "-ec", script)
                .env("PATH", "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
                .output();
    }

    void restart() {
        sh("systemctl restart " + shape.unit());
    }

    int starts() throws IOException {
        return Files.readAllLines(file("/var/starts")).size();
    }

    /** Whether containerd named the handler's launcher among its settings, when it last started. */
    boolean loadedTheHandler() throws IOException {
        List<String> settings = Files.readAllLines(file("/var/log/units/" + shape.unit() + ".log")).stream()
                .filter(line -> line.contains("Start cri plugin with config") || line.contains("starting cri plugin"))
                .toList();
        return settings.get(settings.size() - 1).contains("/sandglass-launcher");
    }

    /** The text of each file with "toml" in its name, and of each that an agent may have left beside one. */
    Map<String, String> configuration() throws IOException {
        Map<String, String> texts = new TreeMap<>();
        for (String top : List.of("/etc", "/var")) {
            try (Stream<Path> paths = Files.walk(file(top))) {
                for (Path path : paths.filter(Files::isRegularFile).toList()) {
                    String name = "/" + root.relativize(path);
                    if (name.contains("toml") || name.contains("sandglass")) {
                        texts.put(name, Files.readString(path));
                    }
                }
            }
        }
        return texts;
    }

    @Override
    public void close() {
        List<ProcessHandle> init = unshare.children().toList();
        init.forEach(ProcessHandle::destroyForcibly);
        unshare.onExit().join();
    }
}
