package dev.sandglass.devtool.local;

import dev.sandglass.devtool.cluster.Units;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A node that is a Debian 13 virtual machine. QEMU runs in the namespaces that would otherwise be the node. */
record VirtualNode(StateFolder state, Machine machine) {
    /** Input for {@code ip -batch}: the namespace has no address, and only passes the guest's packets on. */
    private static final String WIRING = """
            link add wire up type bridge
            tuntap add tap0 mode tap
            link set tap0 up master wire
            link set eth0 up master wire
            """;

    boolean exists() {
        return Files.exists(key());
    }

    /** The words that run a command in the guest, from the cluster's network. */
    List<String> ssh(List<String> command) {
        return List.of(
                "ssh",
                "-Fnone",
                "-i" + key(),
                "-oIdentitiesOnly=yes",
                "-oBatchMode=yes",
                "-oStrictHostKeyChecking=no",
                "-oUserKnownHostsFile=/dev/null",
                "-oLogLevel=ERROR",
                "-oKexAlgorithms=curve25519-sha256",
                "-oServerAliveInterval=30",
                "root@" + machine.address(),
                command.stream().map(BootFiles::quoted).collect(Collectors.joining(" ")));
    }

    void write(Units units, Tools tools, List<Machine> nodes, String kubeconfig) throws IOException {
        Disk.write(folder().resolve("network"), WIRING);
        units.add("qemu", resource("vm/qemu.sh"));
        Path root = folder().resolve("guest");
        Command.of("cp", "-a", tools.debianSystem(), root).output();
        writeSystem(root, nodes);
        writeContainerd(root, tools);
        writeKubernetes(root, tools, kubeconfig);

        Path vm = Disk.withParents(folder().resolve("var/lib/vm"));
        Command.of("cp", "-a", tools.emulator(), vm).output();
        for (String file : List.of("vmlinuz", "initrd.img")) {
            Files.copy(root.resolve(file), vm.resolve(file));
        }
        Command.of("/sbin/mke2fs", "-q", "-t", "ext4", "-E", "assume_storage_prezeroed=1", "-d", root)
                .with(vm.resolve("disk"), "16G")
                .output();
        Disk.deleteTree(root);
    }

    private void writeSystem(Path root, List<Machine> nodes) throws IOException {
        Disk.write(root.resolve("etc/hostname"), machine.name() + "\n");
        Disk.write(root.resolve("etc/hosts"), machine.hosts());
        Disk.write(root.resolve("etc/resolv.conf"), "");
        Disk.write(root.resolve("etc/sysctl.d/forward.conf"), "net.ipv4.ip_forward = 1\n");
        Disk.write(
                root.resolve("etc/systemd/journald.conf.d/host.conf"),
                "[Journal]\nForwardToConsole=yes\nTTYPath=/dev/hvc0\n");
        Disk.write(root.resolve("etc/addresses"), machine.network(nodes));
        enable(root, "addresses", "sys-subsystem-net-devices-eth0.device", """
                Type=oneshot
                RemainAfterExit=yes
                ExecStart=ip -batch /etc/addresses""");
        Command.of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key())
                .output();
        Disk.write(root.resolve("root/.ssh/authorized_keys"), Files.readString(Path.of(key() + ".pub")));
        enable(root, "dropbear", "addresses.service", """
                ExecStartPre=mkdir -p /etc/dropbear
                ExecStart=dropbear -F -R -s -W 1048576""");
    }

    private void writeContainerd(Path root, Tools tools) throws IOException {
        for (String program : Stack.CONTAINERD_PROGRAMS) {
            Disk.link(tools.containerd().resolve(program), root.resolve("usr/local/bin/" + program));
        }
        Disk.write(root.resolve("etc/containerd/config.toml"), resource("vm/containerd.toml"));
        Disk.write(root.resolve("etc/cni/net.d/pods.conflist"), resource("pods.conflist"));
        enable(root, "containerd", "addresses.service dbus.service", """
                Type=notify
                ExecStartPre=modprobe overlay
                ExecStart=/usr/local/bin/containerd
                Restart=always
                RestartSec=5
                KillMode=process
                Delegate=yes
                TasksMax=infinity
                OOMScoreAdjust=-999""");
    }

    private void writeKubernetes(Path root, Tools tools, String kubeconfig) throws IOException {
        for (Tool tool : List.of(Tool.KUBELET, Tool.KUBE_PROXY)) {
            Disk.link(tools.path(tool), root.resolve("usr/local/bin/" + tool.fileName()));
        }
        Path settings = root.resolve("etc/kubernetes");
        Disk.write(settings.resolve("kubelet.yaml"), resource("vm/kubelet.yaml"));
        Disk.write(settings.resolve("kubelet.conf"), kubeconfig);
        for (String file : List.of("api.crt", "admin.conf")) {
            Files.copy(state.internals().resolve(file), settings.resolve(file));
        }
        enable(root, "kubelet", "containerd.service", """
                ExecStart=kubelet --config=/etc/kubernetes/kubelet.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
                --node-ip=%s --housekeeping-interval=30s
                Restart=always""".formatted(machine.address()));
        enable(root, "kube-proxy", "addresses.service", """
                ExecStartPre=modprobe nf_conntrack
                ExecStart=kube-proxy --kubeconfig=/etc/kubernetes/admin.conf --cluster-cidr=%s
                Restart=always""".formatted(Machine.ALL_PODS));
    }

    private static void enable(Path root, String name, String after, String service) throws IOException {
        Path units = root.resolve("etc/systemd/system");
        String file = name + ".service";
        Disk.write(
                units.resolve(file),
                "[Unit]\nWants=%s\nAfter=%s\n[Service]\nTimeoutStartSec=5min\n%s\n".formatted(after, after, service));
        Files.createSymbolicLink(
                Disk.withParents(units.resolve("multi-user.target.wants/" + file)), Path.of("..", file));
    }

    private String resource(String name) throws IOException {
        return Disk.resource(
                VirtualNode.class, name, Map.of("pauseImage", Images.PAUSE, "podRange", machine.podRange()));
    }

    private Path key() {
        return folder().resolve("ssh-key");
    }

    private Path folder() {
        return state.machine(machine.name());
    }
}
