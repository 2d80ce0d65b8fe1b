package dev.sandglass.devtool.local;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.cluster.Cluster;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Poll;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A control plane and its nodes, each in namespaces of its own, inside one PID namespace and one cgroup. */
public final class LocalCluster implements Cluster {
    /** A name for {@link #onNode}: the machine with etcd, kube-apiserver, kube-controller-manager and kube-scheduler. */
    public static final String CONTROL_PLANE = Machine.CONTROL_PLANE.name();

    private static final List<String> CLEAN_ENVIRONMENT =
            List.of("env", "-i", "HOME=/tmp", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");

    private final StateFolder state;
    private final List<Machine> nodes;

    /** Present for as long as the cluster is to end with this process. */
    private @Nullable Watchdog watchdog;

    private LocalCluster(StateFolder state, int nodeCount) {
        this.state = state;
        this.nodes = Machine.nodes(nodeCount);
    }

    /** The stacks for a number of equal nodes. */
    public static List<Stack> nodesWith(Stack stack, int count) {
        if (count < 1 || count > Machine.MAX_NODES) {
            throw new Failure("NODES %d is out of range; use 1 to %d".formatted(count, Machine.MAX_NODES));
        }
        return Collections.nCopies(count, stack);
    }

    /** Boots a cluster with busybox on its nodes. It ends with this process, unless {@link #keep} is called. */
    public static LocalCluster start(Path folder, List<Stack> nodes, Tools tools, Images images) throws IOException {
        if (isRunning(folder)) {
            throw new Failure(
                    "a cluster is already running in " + folder + "; use `make reload`, or `make down` first");
        }
        // Fetches what is missing before anything has to be undone.
        for (Tool tool : EnumSet.complementOf(EnumSet.of(Tool.WEED, Tool.PROMTOOL, Tool.GO))) {
            tools.path(tool);
        }
        for (Stack stack : nodes) {
            stack.runsc(tools);
            stack.containerd(tools);
            if (stack == Stack.VM) {
                tools.debianSystem();
                tools.emulator();
            }
        }
        var cluster = new LocalCluster(StateFolder.at(folder), nodes.size());
        Runtime.getRuntime().addShutdownHook(new Thread(cluster::closeAtExit));
        try {
            Process init = cluster.launch(tools, nodes);
            cluster.awaitBoot(
                    init, new Clients(tools, cluster.kubeconfig()), List.of(images.pause(), images.busybox()));
            return cluster;
        } catch (IOException | RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** The cluster that another process left running. */
    public static LocalCluster attach(Path folder) throws IOException {
        if (!isRunning(folder)) {
            throw new Failure("no cluster is running in " + folder + "; start one with `make up`");
        }
        StateFolder state = StateFolder.at(folder);
        if (!Files.isReadable(state.internals())) {
            throw new Failure("the local cluster's nodes need root; run this with sudo");
        }
        return new LocalCluster(state, Disk.list(state.machine(""), "node*").size());
    }

    public static boolean isRunning(Path folder) throws IOException {
        return StateFolder.at(folder).cgroups().hasProcesses();
    }

    /** Ends the cluster of a state folder, if there is one, and deletes the folder. */
    public static void destroy(Path folder) throws IOException {
        StateFolder.at(folder).destroy();
        Disk.deleteTree(folder);
    }

    /** Holds the lock, so that Ctrl-C cannot tear down what is still being set up. */
    private synchronized Process launch(Tools tools, List<Stack> stacks) throws IOException {
        destroy(state.folder());
        Files.createDirectories(state.logs());
        if (Files.getFileStore(state.folder()).type().equals("overlay")) {
            throw new Failure(state.folder()
                    + " is on overlayfs, where containerd cannot keep images; put the clone on a volume");
        }
        watchdog = new Watchdog(state);
        List<String> cgroups = new ArrayList<>(nodes());
        cgroups.addAll(List.of("init", CONTROL_PLANE));
        state.cgroups().create(cgroups);
        new BootFiles(state, tools, nodes).write(stacks);
        return Command.of("setsid")
                .withAll(CLEAN_ENVIRONMENT)
                .with("./cluster-init.sh")
                .in(state.internals())
                .start(initLog());
    }

    private void awaitBoot(Process init, Clients clients, List<Path> images) throws IOException {
        for (String node : nodes()) {
            await(
                    init,
                    "containerd on " + node,
                    () -> Files.exists(state.machine(node).resolve("pid"))
                            && Files.exists(state.machine(CONTROL_PLANE).resolve("pid"))
                            && onNode(node, "test", "-S", "/run/containerd/containerd.sock")
                                    .run()
                                    .succeeded());
        }
        images.forEach(this::load);
        await(
                init,
                "the control plane",
                () -> clients.kubectl("get", "serviceaccount/default", "configmap/kube-root-ca.crt")
                        .run()
                        .succeeded());
        // A new node has a taint until it is ready.
        String untainted =
                "go-template={{range .items}}{{if not .spec.taints}}{{println .metadata.name}}{{end}}{{end}}";
        await(
                init,
                "the nodes",
                () -> clients.kubectl("get", "nodes", "--output", untainted)
                        .output()
                        .lines()
                        .toList()
                        .equals(nodes()));
    }

    private void await(Process init, String what, Poll.Condition condition) throws IOException {
        Poll.until(what + " (logs are in " + state.logs() + ")", () -> {
            if (!init.isAlive()) {
                throw new Failure("the cluster ended while it booted: "
                        + Files.readString(initLog()).strip());
            }
            return condition.holds();
        });
    }

    private Path initLog() {
        return state.logs().resolve("init.log");
    }

    /** Lets the cluster outlive this process. */
    public void keep() throws IOException {
        dismissWatchdog();
    }

    private synchronized void dismissWatchdog() throws IOException {
        if (watchdog != null) {
            watchdog.dismiss();
            watchdog = null;
        }
    }

    @Override
    public Path kubeconfig() {
        return state.kubeconfig();
    }

    @Override
    public List<String> nodes() {
        return nodes.stream().map(Machine::name).toList();
    }

    @Override
    public Command onNode(String node, String... command) {
        try {
            for (Machine machine : nodes) {
                var virtual = new VirtualNode(state, machine);
                if (machine.name().equals(node) && virtual.exists()) {
                    return Command.of().withAll(serverEntry()).withAll(virtual.ssh(inCleanEnvironment(command)));
                }
            }
            String pid = Files.readString(state.machine(node).resolve("pid")).strip();
            return Command.of("nsenter", "--target", pid, "--cgroup", "--ipc", "--mount", "--net", "--pid", "--uts")
                    .withAll(inCleanEnvironment(command));
        } catch (IOException e) {
            throw new Failure("the cluster has no running node \"%s\"; it has %s".formatted(node, nodes()), e);
        }
    }

    private static List<String> inCleanEnvironment(String... command) {
        return Stream.concat(CLEAN_ENVIRONMENT.stream(), Stream.of(command)).toList();
    }

    /** The words that run a program of this machine at {@link #serverAddress}, where every pod reaches it. */
    public List<String> serverEntry() throws IOException {
        Path pid = state.machine(Machine.CONTROL_PLANE.name()).resolve("pid");
        return List.of("nsenter", "--target", Files.readString(pid).strip(), "--net");
    }

    public String serverAddress() {
        return Machine.CONTROL_PLANE.address();
    }

    @Override
    public synchronized void close() throws IOException {
        if (watchdog != null) {
            state.destroy();
            dismissWatchdog();
        }
    }

    private void closeAtExit() {
        try {
            close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
