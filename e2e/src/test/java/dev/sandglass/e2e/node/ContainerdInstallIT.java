package dev.sandglass.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.OnlyOnOldStack;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The agent's change to a real containerd, and the way back. */
@Disruptive
@OnlyOnOldStack
class ContainerdInstallIT {
    private static final String CONFIG = "/etc/containerd/config.toml";
    private static final String UNDO = "sed -i '/^# BEGIN sandglass/,/^# END sandglass/d' " + CONFIG;

    @Test
    void configurationThatDoesNotLoadTheHandlerIsPutBack(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        assumeTrue(cluster.isLocal(), "it rewrites containerd's standard configuration");
        assertThat(Files.readString(cluster.project().root().resolve("docs/nodes.md")))
                .contains(UNDO);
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

            NodeReports.awaitRefusal(
                    cluster, node, "did not load the runtime handler", "The old configuration is back");
            assertThat(cluster.onNode(node, "cat", CONFIG).output()).isEqualTo(overridden);
        } finally {
            cluster.onNode(node, "mv", "/etc/containerd/real.toml", CONFIG).output();
        }

        NodeReports.awaitLabel(cluster, node);
        assertThat(cluster.onNode(node, "cat", CONFIG).output()).isEqualTo(installed);
        Guests.assertOffset(namespace, "bystander", Duration.ofDays(-400));
        assertThat(namespace.get("sandbox/bystander").at("/status/starts").asInt())
                .isEqualTo(1);
    }
}
