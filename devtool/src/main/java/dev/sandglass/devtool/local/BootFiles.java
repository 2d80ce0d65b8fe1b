package dev.sandglass.devtool.local;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.sandglass.devtool.cluster.Units;
import dev.sandglass.devtool.dist.Distribution;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes everything that a cluster boots from into its state folder. */
final class BootFiles {
    private static final String CONTROLLERS = String.join(
            ",",
            "clusterrole-aggregation",
            "daemonset",
            "deployment",
            "disruption",
            "endpointslice",
            "garbagecollector",
            "job",
            "namespace",
            "nodelifecycle",
            "persistentvolume-binder",
            "podgc",
            "pvc-protection",
            "pv-protection",
            "replicaset",
            "resourcequota",
            "root-ca-cert-publisher",
            "serviceaccount",
            "serviceaccount-token",
            "statefulset",
            "taint-eviction-controller");

    private static final String API_CLIENT = "--kubeconfig=/run/cluster/admin.conf --leader-elect=false --secure-port=0"
            + " --kube-api-qps=1000 --kube-api-burst=2000";

    /** The controller manager and the kubelet back off for long when their first requests fail. */
    private static final String AWAIT_API =
            "until kubectl --kubeconfig=/run/cluster/admin.conf get --raw=/readyz >/dev/null 2>&1; do sleep 0.5; done\n";

    private final StateFolder state;
    private final Tools tools;
    private final List<Machine> nodes;

    BootFiles(StateFolder state, Tools tools, List<Machine> nodes) {
        this.state = state;
        this.tools = tools;
        this.nodes = nodes;
    }

    void write(List<Stack> stacks) throws IOException {
        Path internals = Files.createDirectory(
                state.internals(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        int port = freePort();
        Cgroups cgroups = state.cgroups();
        String hierarchies = cgroups.hierarchies().stream().map(Path::toString).collect(Collectors.joining(" "));
        Disk.write(
                internals.resolve("settings"),
                "hierarchies='%s'\ncgroup=%s\nport=%d\ngateway=%s\napi=%s\n"
                        .formatted(hierarchies, cgroups.name(), port, Machine.GATEWAY, Machine.API));
        for (String script : List.of("cluster-init.sh", "machine-init.sh")) {
            Disk.writeProgram(internals.resolve(script), Disk.resource(BootFiles.class, script, Map.of()));
        }

        var credentials = new Credentials(internals);
        Disk.write(
                internals.resolve("admin.conf"), credentials.kubeconfig("kubernetes", "system:masters", Machine.API));
        writeControlPlane();
        for (Machine node : nodes) {
            Stack stack = stacks.get(node.number() - 1);
            String kubeconfig = credentials.kubeconfig("system:node:" + node.name(), "system:nodes", Machine.API);
            if (stack == Stack.VM) {
                new VirtualNode(state, node).write(writeMachine(node), tools, nodes, kubeconfig);
            } else {
                writeNode(node, stack, kubeconfig);
            }
        }
        writeClient(credentials.kubeconfig("admin", "system:masters", "127.0.0.1:" + port));
    }

    private void writeControlPlane() throws IOException {
        Machine machine = Machine.CONTROL_PLANE;
        Units units = writeMachine(
                machine, Tool.ETCD, Tool.KUBE_APISERVER, Tool.KUBE_CONTROLLER_MANAGER, Tool.KUBE_SCHEDULER);
        units.add("etcd", exec("""
                etcd --data-dir=/var/lib/etcd --unsafe-no-fsync --heartbeat-interval=100 --election-timeout=500
                --listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379"""));
        units.add("kube-apiserver", exec("""
                kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address=%s
                --service-cluster-ip-range=%s --allow-privileged --profiling=false
                --tls-cert-file=/run/cluster/api.crt --tls-private-key-file=/run/cluster/api.key
                --token-auth-file=/run/cluster/tokens.csv --authorization-mode=Node,RBAC
                --enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement
                --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true
                --service-account-issuer=https://kubernetes.default.svc
                --service-account-key-file=/run/cluster/service-accounts.key
                --service-account-signing-key-file=/run/cluster/service-accounts.key
                --kubelet-client-certificate=/run/cluster/api.crt --kubelet-client-key=/run/cluster/api.key
                --kubelet-preferred-address-types=InternalIP""".formatted(machine.address(), Machine.SERVICES)));
        units.readyWhen("kube-apiserver", "kubectl --kubeconfig=/run/cluster/admin.conf get --raw=/readyz");
        units.add("kube-controller-manager", AWAIT_API + exec("""
                kube-controller-manager %s --controllers=%s
                --root-ca-file=/run/cluster/api.crt --service-account-private-key-file=/run/cluster/service-accounts.key
                --node-monitor-grace-period=2m""".formatted(API_CLIENT, CONTROLLERS)));
        units.add("kube-scheduler", AWAIT_API + exec("kube-scheduler " + API_CLIENT));
    }

    private void writeNode(Machine node, Stack stack, String kubeconfig) throws IOException {
        Units units = writeMachine(node, Tool.RUNC, Tool.KUBELET, Tool.KUBE_PROXY);
        Path root = state.machine(node.name());
        Path bin = root.resolve("usr/local/bin");
        for (String program : Stack.CONTAINERD_PROGRAMS) {
            Disk.link(stack.containerd(tools).resolve(program), bin.resolve(program));
        }
        copyRunsc(stack.runsc(tools), bin);
        for (String plugin : List.of("ptp", "host-local", "loopback")) {
            Disk.link(tools.cniPlugins().resolve(plugin), root.resolve("usr/local/lib/cni/" + plugin));
        }
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        Map<String, ?> values = Map.of(
                "pauseImage",
                Images.PAUSE,
                "podRange",
                node.podRange(),
                "allPods",
                Machine.ALL_PODS,
                "maxOpenFiles",
                system.getMaxFileDescriptorCount());
        Disk.write(
                root.resolve("etc/containerd/config.toml"),
                Disk.resource(BootFiles.class, stack.containerdConfig(), values));
        Disk.write(
                root.resolve("usr/local/etc/cni/pods.conflist"),
                Disk.resource(BootFiles.class, "pods.conflist", values));
        for (String file : List.of("kubelet.yaml", "kube-proxy.yaml")) {
            Disk.write(root.resolve("etc/kubernetes/" + file), Disk.resource(BootFiles.class, file, values));
        }
        Disk.write(root.resolve("etc/kubernetes/kubelet.conf"), kubeconfig);

        units.add("containerd", exec("containerd"));
        units.readyWhen("containerd", "ctr --connect-timeout=1s version");
        units.add("kubelet", AWAIT_API + exec("""
                kubelet --config=/etc/kubernetes/kubelet.yaml --kubeconfig=/etc/kubernetes/kubelet.conf
                --node-ip=%s --housekeeping-interval=30s""".formatted(node.address())));
        units.add("kube-proxy", AWAIT_API + exec("kube-proxy --config=/etc/kubernetes/kube-proxy.yaml"));
    }

    private Units writeMachine(Machine machine, Tool... programs) throws IOException {
        Path root = state.machine(machine.name());
        for (String folder : List.of("etc.work", "var/lib", "var/log/units", "tmp")) {
            Files.createDirectories(root.resolve(folder));
        }
        Files.createDirectories(state.logs().resolve(machine.name()));
        Disk.write(root.resolve("network"), machine.network(nodes));
        Disk.write(root.resolve("etc/hosts"), machine.hosts());
        Disk.write(root.resolve("etc/resolv.conf"), "");
        link(root.resolve("usr/local/bin"), programs);
        link(root.resolve("usr/local/bin"), Tool.KUBECTL);
        return new Units(root);
    }

    /** A copy, because a test may overwrite a node's runsc. Newer releases keep the sentry in a folder beside it. */
    private static void copyRunsc(Path runsc, Path bin) throws IOException {
        Files.copy(runsc, bin.resolve("runsc"));
        if (Files.isDirectory(runsc.resolveSibling("gvisor-bin"))) {
            Command.of("cp", "-RL", runsc.resolveSibling("gvisor-bin"), bin).output();
        }
    }

    private void writeClient(String kubeconfig) throws IOException {
        Path file = Files.createFile(
                state.kubeconfig(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(file, kubeconfig);
        String sudoer = System.getenv("SUDO_UID");
        if (sudoer != null) {
            Files.setAttribute(file, "unix:uid", Integer.valueOf(sudoer));
        }
        Path bin = state.folder().resolve("bin");
        link(bin, Tool.KUBECTL, Tool.HELM);
        new Distribution(Project.find(), tools).linkCommand(state.folder());
        Disk.write(
                state.folder().resolve("env"),
                "export KUBECONFIG=%s\nexport PATH=%s:\"$PATH\"\n".formatted(quoted(file), quoted(bin)));
    }

    private void link(Path bin, Tool... programs) throws IOException {
        for (Tool tool : programs) {
            Disk.link(tools.path(tool), bin.resolve(tool.fileName()));
        }
    }

    /** A shell's background jobs ignore SIGINT and SIGQUIT, which containers would inherit. */
    private static String exec(String commandLine) {
        return "exec env --default-signal " + commandLine.replace("\n", " \\\n  ");
    }

    static String quoted(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
