package dev.sandglass.e2e.local;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.local.Cgroups;
import dev.sandglass.devtool.local.LocalCluster;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.devtool.local.StateFolder;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.OwnCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test boots a cluster of its own, and ends it in another way. */
@OwnCluster
class TeardownIT {
    private final Path folder = Project.find().temporaryCluster("teardown");
    private final Path output = folder.resolveSibling(folder.getFileName() + ".log");
    private StateFolder state;
    private Process owner;
    private String sysctls;

    /** Owns a cluster with a frozen container, which under cgroup v1 cannot die, and leaves it running on request. */
    static final class Owner {
        private Owner() {}

        public static void main(String[] arguments) throws IOException {
            Tools tools = Tools.ofUser();
            LocalCluster cluster;
            try (Images images = new Images(Project.find(), tools)) {
                cluster = LocalCluster.start(Path.of(arguments[0]), List.of(Stack.CURRENT), tools, images);
            }
            var clients = new Clients(tools, cluster.kubeconfig());
            clients.kubectl("run", "frozen", "--image", Images.BUSYBOX, "--", "sleep", "3600")
                    .output();
            clients.kubectl("wait", "pod/frozen", "--for=condition=Ready", "--timeout=3m")
                    .output();
            cluster.onNode("node1", "sh", "-c", "ctr -n k8s.io tasks ls -q | xargs -n1 ctr -n k8s.io tasks pause")
                    .output();
            System.out.println("frozen");
            if (System.in.read() == 'k') {
                cluster.keep();
            }
        }
    }

    @BeforeEach
    void startOwner() throws IOException {
        state = StateFolder.at(folder);
        sysctls = sysctls();
        Files.writeString(Disk.withParents(output), "");
        owner = Command.of("setsid", "env", "--default-signal")
                .withAll(Jvm.launch(Owner.class))
                .with(folder)
                .start(output);
    }

    @AfterEach
    void cleanUp() throws IOException {
        owner.destroyForcibly().onExit().join();
        LocalCluster.destroy(folder);
        Files.delete(output);
    }

    @Test
    void ctrlCLeavesNothingByTheTimeTheOwnerEnds() throws IOException {
        List<ProcessHandle> processes = awaitFrozenPod();

        pressCtrlC();

        assertNothingIsLeft(processes);
    }

    @Test
    void ctrlCDuringTheBootLeavesNothing() throws IOException {
        eventually("the first process").until(() -> LocalCluster.isRunning(folder));
        List<ProcessHandle> processes = owner.descendants().toList();

        pressCtrlC();

        assertNothingIsLeft(processes);
    }

    @Test
    void aKilledOwnerLeavesNothing() throws IOException {
        List<ProcessHandle> processes = awaitFrozenPod();

        owner.destroyForcibly();

        eventually("the watchdog's work").untilAsserted(() -> assertNothingIsLeft(processes));
    }

    @Test
    void aKeptClusterOutlivesItsOwnerUntilItIsDestroyed() throws IOException {
        List<ProcessHandle> processes = awaitFrozenPod();
        owner.getOutputStream().write('k');
        owner.getOutputStream().close();
        assertThat(owner.onExit().join().exitValue()).isZero();

        assertThat(Command.of("sh", "-c", ". ./env && helm list >/dev/null && kubectl get pods -o name")
                        .in(folder)
                        .output())
                .isEqualTo("pod/frozen");
        assertThatThrownBy(() -> LocalCluster.start(folder, List.of(Stack.CURRENT), Tools.ofUser(), null))
                .hasMessageContaining("already running");
        assertHostIsUnchanged();
        LocalCluster.destroy(folder);

        assertNothingIsLeft(processes);
        assertThat(folder).doesNotExist();
    }

    private List<ProcessHandle> awaitFrozenPod() throws IOException {
        eventually("the frozen pod")
                .until(() -> !owner.isAlive() || Files.readString(output).contains("frozen\n"));
        assertThat(owner.isAlive()).as(Files.readString(output)).isTrue();
        List<ProcessHandle> processes = owner.descendants().toList();
        assertThat(processes)
                .anyMatch(process -> process.info().commandLine().orElse("").endsWith(" 3600"));
        return processes;
    }

    /** A terminal signals the whole foreground process group. */
    private void pressCtrlC() {
        Command.of("sh", "-c", "kill -INT -" + owner.pid()).output();
        eventually("the owner's end").until(() -> !owner.isAlive());
    }

    private void assertNothingIsLeft(List<ProcessHandle> processes) throws IOException {
        // A zombie has no command, and reaping it is up to the host's init.
        assertThat(processes)
                .noneMatch(
                        process -> process.isAlive() && process.info().command().isPresent());
        Cgroups cgroups = state.cgroups();
        assertThat(cgroups.hierarchies()).isNotEmpty().noneMatch(root -> Files.exists(root.resolve(cgroups.name())));
        assertThat(state.internals()).doesNotExist();
        assertHostIsUnchanged();
    }

    private void assertHostIsUnchanged() throws IOException {
        assertThat(Files.readString(Path.of("/proc/self/mountinfo"))).doesNotContain(folder.toString(), "/run/cluster");
        assertThat(Disk.list(Path.of("/sys/class/net"), "{switch,control-plane,node1}"))
                .isEmpty();
        assertThat(sysctls()).isEqualTo(sysctls);
    }

    private static String sysctls() {
        return Command.of("cat", "vm/overcommit_memory", "kernel/panic", "kernel/hostname", "net/ipv4/ip_forward")
                .in(Path.of("/proc/sys"))
                .output();
    }
}
