package dev.sandglass.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.OnlyOnOldStack;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** An agent on a node whose containerd would not load its edit. */
@Disruptive
@OnlyOnOldStack
class ContainerdInstallIT {
    private static final String CONFIG = "/etc/containerd/config.toml";
    private static final String UNDO = "sed -i '/^# BEGIN sandglass/,/^# END sandglass/d' " + CONFIG;

    @Test
    void configurationThatWouldOverrideTheHandlerIsLeftAlone(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        assumeTrue(cluster.isLocal(), "it rewrites containerd's standard configuration");
        String node = cluster.nodes().get(0);
        Guests.start(namespace, "bystander", "clock: {offset: -400d}, " + Guests.on(node));
        String installed = cluster.onNode(node, "cat", CONFIG).output();
        cluster.agent().stop();

        // In containerd 1.7 an import replaces a plugin's whole section, so no handler in the main file counts.
        String overridden = "version = 2\nimports = [\"/etc/containerd/real.toml\"]";
        cluster.onNode(
                        node,
                        "sh",
                        "-ec",
                        UNDO + "; mv " + CONFIG + " /etc/containerd/real.toml; cat > " + CONFIG
                                + "; systemctl restart containerd")
                .input(overridden + "\n")
                .output();
        try {
            cluster.agent().resume();

            NodeReports.awaitRefusal(cluster, node, CONFIG + " containerd would ignore it", "an import may override");
            assertThat(cluster.onNode(node, "cat", CONFIG).output()).isEqualTo(overridden);
        } finally {
            cluster.onNode(node, "mv", "/etc/containerd/real.toml", CONFIG).output();
        }

        NodeReports.awaitLabel(cluster, node);
        assertThat(cluster.onNode(node, "cat", CONFIG).output()).isEqualTo(installed);
        Guests.assertOffset(namespace, "bystander", Duration.ofDays(-400));
        assertThat(namespace.get("sbx/bystander").at("/status/starts").asInt()).isEqualTo(1);
    }
}
