package dev.sandglass.e2e.docs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.node.Names;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Removes Sandglass as the manual says, then installs and uses the packages from outside the checkout. */
@Disruptive
class ReinstallIT {
    private static final String CHART = "target/dist/sandglass-0.1.0.tgz";
    private static final String CONFIG = "/etc/containerd/config.toml";
    private static final String OTHER_DATA = "/usr/local/lib/sandglass";

    private final TestCluster cluster;

    ReinstallIT(TestCluster cluster) {
        this.cluster = cluster;
    }

    @Test
    void uninstallLosesNothingAndLeavesNodesOnWhichThePackagesInstall(
            @From(page = "docs/nodes.md", with = "helm uninstall") Example uninstall,
            @From(page = "README.md", with = "helm install") Example install,
            @From(page = "README.md", with = "sandglass run") Example mainJob,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        assumeTrue(cluster.isLocal(), "it removes Sandglass from the nodes");
        eventually("the sandboxes and snapshots of earlier tests to go").until(this::isUnused);
        // This changes nothing, but has the release put back afterwards.
        cluster.upgrade();
        String script = uninstall.replace("helm/sandglass", CHART).text();
        String node = cluster.nodes().get(0);
        String own = cluster.sh(node, "sed '/^# BEGIN sandglass/,/^# END sandglass/d' " + CONFIG);

        helmAndTheAgentRefuseWhileSomethingWouldBeLost(script, user, namespace, node);
        user.bash(script).output();

        for (String each : cluster.nodes()) {
            assertThat(cluster.sh(each, "cat " + CONFIG)).isEqualTo(own);
            assertThat(cluster.sh(each, "ls /var/lib /run")).doesNotContain("sandglass");
            assertThat(cluster.kubectl(
                                    "get", "node", each, "--output=jsonpath={.metadata.labels}{.metadata.annotations}")
                            .output())
                    .doesNotContain(Names.PREFIX);
        }
        assertThat(user.sandglass("doctor").stdout()).doesNotContain("self-test has passed");

        // The nodes have the image already, and the local cluster has neither Docker nor a registry.
        cluster.kubectl("delete", "namespace", Release.NAMESPACE).output();
        user.bash(install.replace("docker build", "# docker build")
                        .replace("helm/sandglass", CHART + " --set agent.dataDir=" + OTHER_DATA)
                        .replace("REGISTRY/", "")
                        .text())
                .output();

        eventually("doctor to find no fault").until(() -> user.sandglass("doctor"), Result::succeeded);
        assertThat(mainJob.type(user)).containsExactly("2038-01-19");
        assertThat(cluster.sh(node, "ls /var/lib " + OTHER_DATA))
                .contains("engines")
                .doesNotContain("\nsandglass\n");

        eventually("the command's sandbox to go").until(this::isUnused);
        user.bash(script).output();
    }

    private void helmAndTheAgentRefuseWhileSomethingWouldBeLost(
            String script, UserShell user, TestNamespace namespace, String node) throws IOException {
        Guests.start(namespace, "busy", "clock: {offset: -400d}, " + Guests.on(node));
        SnapshotHandle.capture(namespace, "kept", "sandbox: busy");

        assertThat(user.bash(script).run().stderr())
                .contains("pod " + namespace.name() + "/busy", "snapshot " + namespace.name() + "/kept");

        // As Argo CD applies it, whose Helm cannot look at the cluster.
        String flag =
                "[{\"op\": \"add\", \"path\": \"/spec/template/spec/containers/0/args/-\", \"value\": \"--uninstall\"}]";
        cluster.kubectl("patch", Release.AGENT, "--namespace", Release.NAMESPACE, "--type=json", "--patch", flag)
                .output();
        cluster.kubectl(
                        "delete",
                        "pods",
                        "--namespace",
                        Release.NAMESPACE,
                        "--selector=app.kubernetes.io/component=agent")
                .output();
        awaitAgentSaying("it has 1 sandboxes and the only copy of 1 snapshots");
        Guests.pause(namespace, "busy");
        Guests.resume(namespace, "busy");
        Guests.assertRunsAsReported(namespace, "busy");

        namespace.kubectl("delete", "sbx/busy").output();
        awaitAgentSaying("it has 0 sandboxes and the only copy of 1 snapshots");
        namespace.kubectl("delete", "sandboxsnapshot/kept").output();
        // Helm 4 would not take back a field that kubectl has changed.
        cluster.upgrade();
        cluster.release().awaitReady();
    }

    private void awaitAgentSaying(String words) {
        eventually("an agent to refuse")
                .ignoreExceptions()
                .until(() -> cluster.agent().logs().contains(words));
    }

    private boolean isUnused() {
        return cluster.kubectl("get", "sandboxsnapshots", "--all-namespaces", "--output=name")
                        .output()
                        .isEmpty()
                && cluster.client().pods().inAnyNamespace().list().getItems().stream()
                        .noneMatch(
                                pod -> Names.RUNTIME_CLASS.equals(pod.getSpec().getRuntimeClassName()));
    }
}
