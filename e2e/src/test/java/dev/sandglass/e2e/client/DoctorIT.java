package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.cli.Main;
import dev.sandglass.cli.Shell;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.OwnCluster;
import dev.sandglass.e2e.harness.TestCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Doctor on a cluster that has no Sandglass yet, and then one that cannot start. */
@OwnCluster
class DoctorIT {
    private static final String ENFORCE = "pod-security.kubernetes.io/enforce=";

    @AutoClose
    private TestCluster cluster;

    // With empty caches, this builds gVisor and containerd.
    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void namesWhatStandsInTheWayOfAnInstall() throws IOException {
        cluster = TestCluster.startBare("doctor", List.of(Stack.CURRENT));
        String node = cluster.nodes().get(0);

        awaitDoctor(
                0, "--before-install", "ok +admission", "ok +node/" + node + " +Sandglass can run here .*containerd 2");
        awaitDoctor(1, "", "fault +CRDs", "ok +node/" + node);

        podSecurityRefusesTheAgents();
        onlyArm64Remains(node);
    }

    private void podSecurityRefusesTheAgents() {
        cluster.kubectl("create", "namespace", Release.NAMESPACE).output();
        cluster.kubectl("label", "namespace", Release.NAMESPACE, ENFORCE + "baseline")
                .output();
        String wayOut = "run kubectl label namespace " + Release.NAMESPACE + " " + ENFORCE + "privileged --overwrite";
        awaitDoctor(1, "--before-install", "fault +admission +Pod Security would refuse the agents; " + wayOut);

        cluster.release().apply();
        awaitDoctor(1, "", "fault +admission +Pod Security refuses the agents; " + wayOut);

        cluster.kubectl("label", "namespace", Release.NAMESPACE, ENFORCE + "privileged", "--overwrite")
                .output();
        awaitDoctor(0, "--before-install", "ok +admission");
        assertThat(cluster.client().pods().inAnyNamespace().list().getItems())
                .as("a dry run leaves no pod")
                .allMatch(pod -> !pod.getMetadata().getOwnerReferences().isEmpty());
    }

    private void onlyArm64Remains(String node) {
        cluster.sh(node, "systemctl stop kubelet");
        cluster.kubectl("patch", "node", node, "--subresource=status", "--patch")
                .with("{\"status\": {\"nodeInfo\": {\"architecture\": \"arm64\"}}}")
                .output();
        cluster.kubectl(
                        "label",
                        "node",
                        node,
                        "--overwrite",
                        "kubernetes.io/arch=arm64",
                        "beta.kubernetes.io/arch=arm64")
                .output();
        cluster.kubectl("delete", "pods", "--all", "--force", "--namespace", Release.NAMESPACE)
                .output();

        awaitDoctor(
                1,
                "",
                "fault +controller +0 of 1 ready; it is Pending, since it runs only on Linux on amd64",
                "node/" + node + " .*not supported: it is arm64");
        awaitDoctor(1, "--before-install", "fault +nodes .*add one that is Linux on amd64");
    }

    private void awaitDoctor(int exitCode, String option, String... patterns) {
        eventually("doctor to say " + patterns[0]).untilAsserted(() -> {
            Result result = doctor(option);
            List.of(patterns).forEach(pattern -> assertThat(result.output()).containsPattern(pattern));
            assertThat(result.exitCode()).as(result.output()).isEqualTo(exitCode);
        });
    }

    private Result doctor(String option) {
        var output = new ByteArrayOutputStream();
        List<String> words = new ArrayList<>(
                List.of("doctor", "--kubeconfig", cluster.clients().kubeconfig().toString(), option));
        words.remove("");
        int exitCode =
                Main.run(new Shell("sandglass", InputStream.nullInputStream(), output, output, false, false), words);
        return new Result(exitCode, output.toString(UTF_8), "");
    }
}
