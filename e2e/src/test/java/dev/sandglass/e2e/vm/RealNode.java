package dev.sandglass.e2e.vm;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The virtual machine, as its administrator sees it. */
record RealNode(TestCluster cluster, String name) {
    static final String CONFIG = "/etc/containerd/config.toml";

    String sh(String script) {
        return cluster.sh(name, script);
    }

    Node get() {
        return cluster.client().nodes().withName(name).get();
    }

    boolean takesSandboxes() {
        return "true".equals(get().getMetadata().getLabels().get(Names.NODE_READY_LABEL));
    }

    /** It has a clock of its own, which need not agree with this machine's. */
    Instant now() {
        return Instant.EPOCH.plusNanos(Long.parseLong(sh("date +%s%N")));
    }

    /** Proves that the time in a guest is this node's plus an offset. */
    void assertOffset(SandboxHandle sandbox, Duration offset) {
        Instant earliest = now().plus(offset).minusSeconds(1);
        Instant seen = Guests.date(sandbox.namespace().exec(sandbox.name(), "date", "+%s"));
        assertThat(seen).isBetween(earliest, now().plus(offset));
    }

    /** How often systemd has started containerd since the boot. */
    int containerdStarts() {
        return Integer.parseInt(sh("journalctl --boot --output=cat _PID=1 | grep -c '^Started containerd.service'"));
    }

    /** The folder of the slice that the kubelet has made for a pod, and put its limits on. */
    String sliceOf(SandboxHandle sandbox) {
        String uid = sandbox.pod().getMetadata().getUid().replace('-', '_');
        String slice = sh("find /sys/fs/cgroup/kubepods.slice -name '*-pod%s.slice'".formatted(uid));
        assertThat(slice).as("the slice of " + sandbox.name()).hasLineCount(1);
        return slice;
    }

    /** The cgroup of each process that is gVisor's or stands in for a container, as a folder. */
    List<String> cgroupsOfSandboxes() {
        return sh("""
                        for process in $(find /proc/[0-9]*/exe -lname '/var/lib/sandglass/*' -printf '%h\\n' 2>/dev/null); do
                          sed 's|^0::|/sys/fs/cgroup|' $process/cgroup 2>/dev/null || true
                        done""").lines().toList();
    }

    void awaitFile(String path) {
        eventually(path + " to appear")
                .pollInterval(Duration.ofSeconds(10))
                .until(() -> cluster.onNode(name, "test", "-e", path).run().succeeded());
    }

    /** Returns when the kubelet has reported from the new boot. */
    void reboot() {
        String before = bootId();
        // The connection may end before the answer comes.
        Result asked = cluster.onNode(name, "systemctl", "reboot").run();
        eventually("a new boot, after " + asked).until(() -> !bootId().equals(before));
    }

    private String bootId() {
        return get().getStatus().getNodeInfo().getBootID();
    }
}
