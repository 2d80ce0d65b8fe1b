package dev.sandglass.e2e.local;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@Disruptive
class SystemctlIT {
    private static final String CONFIG = "/etc/containerd/config.toml";

    private final TestCluster cluster;
    private final String node;

    SystemctlIT(TestCluster cluster) {
        this.cluster = cluster;
        this.node = cluster.nodes().get(0);
    }

    @BeforeEach
    void needsTheLocalCluster() {
        assumeTrue(cluster.isLocal(), "only the local cluster runs containerd under the stand-in");
    }

    @Test
    void containersOutliveARestartOfContainerd(TestNamespace namespace) {
        namespace.apply(LocalClusterIT.pod("survivor", node, Images.BUSYBOX, "exec sleep 3600"));
        namespace.awaitPod("survivor");
        String startTime = namespace.exec("survivor", "cut", "-d ", "-f22", "/proc/1/stat");
        String before = shell("cat /run/units/containerd.pid").stdout();

        assertThat(shell("systemctl restart containerd && ctr version").exitCode())
                .isZero();

        assertThat(shell("cat /run/units/containerd.pid").stdout()).isNotBlank().isNotEqualTo(before);
        eventually("exec to work again")
                .until(() -> namespace.tryExec("survivor", "true").succeeded());
        assertThat(namespace.exec("survivor", "cut", "-d ", "-f22", "/proc/1/stat"))
                .isEqualTo(startTime);
    }

    @Test
    void restartFailsOnABrokenConfigurationAndWorksOnceItIsRestored() {
        String good = cluster.onNode(node, "cat", CONFIG).run().stdout();
        try {
            Result restart = shell("echo '[broken' >>" + CONFIG + "; systemctl restart containerd");

            assertThat(restart.exitCode()).isEqualTo(1);
            assertThat(restart.stderr()).contains("containerd failed to start");
        } finally {
            cluster.onNode(node, "tee", CONFIG).input(good).output();
            cluster.onNode(node, "systemctl", "restart", "containerd").output();
        }
        assertThat(shell("systemctl is-active --quiet containerd")).isEqualTo(new Result(0, "", ""));
    }

    @Test
    void anUnknownUnitIsInactiveAndCannotBeRestarted() {
        assertThat(shell("systemctl is-active k3s")).isEqualTo(new Result(3, "inactive\n", ""));
        assertThat(shell("systemctl restart k3s").stderr()).contains("unit k3s not found");
    }

    private Result shell(String script) {
        return cluster.onNode(node, "sh", "-c", script).run();
    }
}
