package dev.sandglass.e2e.docs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.node.Names;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.host.Result;
import org.junit.jupiter.api.Test;

/** Removes Sandglass as the manual says, then installs and uses the packages from outside the checkout. */
@Disruptive
class ReinstallIT {
    @Test
    void packagesInstallAndRunOnNodesThatWereCleaned(
            @From(page = "docs/nodes.md", with = "helm uninstall") Example uninstall,
            @From(page = "docs/nodes.md", with = "BEGIN sandglass") Example cleanNode,
            @From(page = "README.md", with = "helm install") Example install,
            @From(page = "README.md", with = "sandglass run") Example mainJob,
            UserShell user,
            TestCluster cluster) {
        assumeTrue(cluster.isLocal(), "it removes Sandglass from the nodes");
        eventually("the sandboxes of earlier tests to go")
                .until(() -> cluster.client().pods().inAnyNamespace().list().getItems().stream()
                        .noneMatch(
                                pod -> Names.RUNTIME_CLASS.equals(pod.getSpec().getRuntimeClassName())));
        // This changes nothing, but has the release put back afterwards.
        cluster.upgrade();

        user.bash(uninstall.text()).output();
        for (String node : cluster.nodes()) {
            cluster.sh(node, cleanNode.text());
            assertThat(cluster.onNode(node, "cat", "/etc/containerd/config.toml")
                            .output())
                    .doesNotContain("runtimes.sandglass");
        }
        Result examined = user.sandglass("doctor");
        assertThat(examined.stdout())
                .contains("gvisor-sandglass is missing", "its Deployment is missing", "no node can start a sandbox");
        assertThat(examined.exitCode()).isEqualTo(1);

        // The nodes have the image already, and the local cluster has neither Docker nor a registry.
        user.bash(install.replace("docker build", "# docker build")
                        .replace("helm/sandglass", "target/dist/sandglass-0.1.0.tgz")
                        .replace("REGISTRY/", "")
                        .text())
                .output();

        eventually("doctor to find no fault").until(() -> user.sandglass("doctor"), Result::succeeded);
        assertThat(mainJob.type(user)).containsExactly("2038-01-19");
    }
}
