package dev.sandglass.devtool.tools;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Project;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds each program on the PATH if a suitable one is there, and otherwise fetches it into the cache. */
public final class Tools {
    private static final String KUBERNETES = "1.34.3";
    private static final String HELM = "4.2.0";
    private static final String ETCD = "3.6.5";
    private static final String SEAWEEDFS = "4.18";
    private static final byte[] ELF = {0x7f, 'E', 'L', 'F'};

    private final Cache cache;
    private final Debian debian;
    private final List<Path> searchPath;
    private final Map<Tool, Path> found = new EnumMap<>(Tool.class);

    public Tools(Cache cache, String searchPath) {
        this.cache = cache;
        this.debian = new Debian(cache);
        this.searchPath = Stream.of(searchPath.split(":", -1))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .toList();
    }

    public static Tools ofUser() {
        return new Tools(Cache.ofUser(), System.getenv().getOrDefault("PATH", ""));
    }

    public Cache cache() {
        return cache;
    }

    public synchronized Path path(Tool tool) {
        try {
            Path path = found.get(tool);
            if (path == null) {
                Optional<Path> installed = installed(tool);
                path = installed.isPresent() ? installed.get() : fetch(tool);
                found.put(tool, path);
            }
            return path;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A folder with the pinned gVisor, as the image carries it. */
    public Path gvisor() throws IOException {
        return pinned("gvisor");
    }

    /** A folder with the pinned containerd, ctr and the runc shim. */
    public Path containerd() throws IOException {
        return pinned("containerd");
    }

    /** A folder with the controller of kubernetes-sigs/agent-sandbox and its manifests, for the benchmarks. */
    public Path agentSandbox() throws IOException {
        return pinned("agent-sandbox");
    }

    /** A folder with gVisor's own shim for containerd, for the benchmarks. */
    public Path gvisorShim() throws IOException {
        return pinned("gvisor", "gvisor-shim");
    }

    /** A folder with runsc 20240729 and the programs of containerd 1.7. */
    public Path oldStack() throws IOException {
        return debian.unpack(Debian.TRIXIE, "containerd", "runsc").resolve("usr/bin");
    }

    private Path pinned(String name) throws IOException {
        return pinned(name, name);
    }

    private Path pinned(String name, String recipe) throws IOException {
        Project project = Project.find();
        return Pin.of(project, name).build(recipe, project, cache, () -> path(Tool.GO));
    }

    /** A folder with the CNI plugins. */
    public Path cniPlugins() throws IOException {
        return debian.unpack(Debian.ownSuite(), "containernetworking-plugins").resolve("usr/lib/cni");
    }

    /** A folder with a Debian 13 that can boot, and has what a node needs but for containerd and Kubernetes. */
    public Path debianSystem() throws IOException {
        return debian.install(
                Debian.TRIXIE,
                "linux-image-cloud-amd64",
                "systemd-sysv",
                "udev",
                "dbus",
                "dropbear-bin",
                "iproute2",
                "iptables",
                "runc",
                "containernetworking-plugins");
    }

    /** A folder with a Debian 13 that has QEMU. Under Debian 12's, with two emulated processors, a JVM hangs or crashes. */
    public Path emulator() throws IOException {
        return debian.install(Debian.TRIXIE, "qemu-system-x86");
    }

    /** A folder with a Debian 13 that has the programs which people run in sandboxes. */
    public Path workbench() throws IOException {
        return debian.install(
                Debian.TRIXIE,
                "postgresql",
                "redis-server",
                "nginx-light",
                "cron",
                "python3",
                "nodejs",
                "sudo",
                "procps",
                "tzdata");
    }

    Optional<Path> installed(Tool tool) throws IOException {
        for (Path candidate : onPath(tool.fileName())) {
            Path program = candidate.toRealPath();
            if (isSuitable(tool, program)) {
                return Optional.of(program);
            }
        }
        return Optional.empty();
    }

    private List<Path> onPath(String name) {
        return searchPath.stream()
                .map(folder -> folder.resolve(name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .toList();
    }

    /** The program is linked into the cluster's folders, where a version manager's wrapper script would not work. */
    private static boolean isSuitable(Tool tool, Path program) throws IOException {
        try (InputStream start = Files.newInputStream(program)) {
            if (!Arrays.equals(start.readNBytes(ELF.length), ELF)) {
                return false;
            }
        }
        try {
            Command version =
                    Command.of(program).withAll(tool.versionArguments()).timeout(Duration.ofMinutes(1));
            return tool.accepts(version.run().output()) && (tool != Tool.BUSYBOX || isStatic(program));
        } catch (Failure doesNotRun) {
            return false;
        }
    }

    private static boolean isStatic(Path program) {
        return !Command.of("ldd", program).run().stdout().contains("=>");
    }

    private Path fetch(Tool tool) throws IOException {
        return switch (tool) {
            case GO ->
                debian.unpack(Debian.TRIXIE, "golang-1.24-go", "golang-1.24-src")
                        .resolve("usr/lib/go-1.24/bin/go");
            case PROMTOOL -> debian.unpack(Debian.TRIXIE, "promtool").resolve("usr/bin/promtool");
            case RUNC -> fromOwnSuite("runc", tool);
            case BUSYBOX -> fromOwnSuite("busybox-static", tool);
            case KUBECTL -> fromCondaOrMakers(tool, "kubernetes-client=" + KUBERNETES);
            case HELM -> fromCondaOrMakers(tool, "kubernetes-helm=" + HELM);
            case WEED -> fromCondaOrMakers(tool, "seaweedfs=" + SEAWEEDFS);
            case ETCD -> fromCondaOrMakers(tool, "etcd>=3.4.16,<3.7");
            case KUBE_APISERVER, KUBE_CONTROLLER_MANAGER, KUBE_SCHEDULER, KUBELET, KUBE_PROXY ->
                fromCondaOrMakers(tool, "kubernetes-server=" + KUBERNETES, "kubernetes-node=" + KUBERNETES);
        };
    }

    private Path fromOwnSuite(String debianPackage, Tool tool) throws IOException {
        Path root = debian.unpack(Debian.ownSuite(), debianPackage);
        return Stream.of("usr/bin", "usr/sbin", "bin")
                .map(folder -> root.resolve(folder).resolve(tool.fileName()))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(
                        () -> new Failure(root + " lacks " + tool.fileName() + "; delete that folder and try again"));
    }

    private Path fromCondaOrMakers(Tool tool, String... packages) throws IOException {
        List<Path> micromamba = onPath("micromamba");
        if (micromamba.isEmpty()) {
            return release(tool).fetch(cache);
        }
        Path entry = cache.entry("conda-" + packages[0].replaceAll("[^\\w.]+", "-"), folder -> {
            System.err.println("Fetching " + String.join(", ", packages) + " from conda-forge");
            Command.of(micromamba.get(0), "create", "--yes", "--quiet", "--prefix", folder.resolve("env"))
                    .with("--root-prefix", folder.resolve("root"), "--override-channels", "--channel", "conda-forge")
                    .withAll(List.of(packages))
                    .output();
            Disk.deleteTree(folder.resolve("root"));
        });
        return entry.resolve("env/bin/" + tool.fileName());
    }

    static Download release(Tool tool) {
        String name = tool.fileName();
        if (tool == Tool.HELM) {
            String url = "https://get.helm.sh/helm-v" + HELM + "-linux-amd64.tar.gz";
            return new Download(name, url, url + ".sha256sum");
        }
        if (tool == Tool.ETCD) {
            String folder = "https://github.com/etcd-io/etcd/releases/download/v" + ETCD;
            return new Download(name, folder + "/etcd-v" + ETCD + "-linux-amd64.tar.gz", folder + "/SHA256SUMS");
        }
        if (tool == Tool.WEED) {
            String url =
                    "https://github.com/seaweedfs/seaweedfs/releases/download/" + SEAWEEDFS + "/linux_amd64.tar.gz";
            return new Download(name, url, url + ".md5");
        }
        String url = "https://dl.k8s.io/release/v" + KUBERNETES + "/bin/linux/amd64/" + name;
        return new Download(name, url, url + ".sha256");
    }
}
