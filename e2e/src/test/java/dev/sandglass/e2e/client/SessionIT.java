package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.client.Refusals.assertFails;
import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.Exec;
import dev.sandglass.client.ExecResult;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The Java client's commands share an exec, which gets in the way of nothing. */
@EndToEnd
@AlsoOnOldStack
class SessionIT {
    @Test
    void commandsShareOneExecUnlessThatIsTurnedOff(TestCluster cluster, TestNamespace namespace, UserShell user) {
        Guests.start(namespace, "box", "");
        try (Sandglass client = builder(user).sessions(false).connect()) {
            SandboxHandle box = client.attach("box");
            assertEchoes(box, 3);
            eventually("no exec to be left")
                    .until(() -> execs(cluster, namespace).isEmpty());
        }
        try (Sandglass client = builder(user).connect()) {
            SandboxHandle box = client.attach("box");
            assertEchoes(box, 2);
            List<String> session = eventually("one exec to be left")
                    .until(() -> execs(cluster, namespace), found -> found.size() == 1);

            assertEchoes(box, 20);
            assertFails(() -> box.exec("no-such-program"), "NoSuchProgram");
            assertThat(box.exec("head", "-c", "3000000", "/dev/zero").stdout()).hasSize(3_000_000);
            assertThat(execs(cluster, namespace)).isEqualTo(session);

            Exec endless = Exec.of("sh", "-c", "sleep 7201 & sleep 7201").timeout(Duration.ofSeconds(1));
            assertFails(() -> box.exec(endless), "Timeout");
            eventually("the command to end")
                    .until(() -> !box.exec("ps", "-o", "args").stdout().contains("7201"));

            box.close();
            eventually("no exec to be left")
                    .until(() -> execs(cluster, namespace).isEmpty());
        }
    }

    @Test
    void openSessionStopsNoPauseOrSnapshotAndFollowsANewPod(TestNamespace namespace, UserShell user) {
        Guests.start(namespace, "box", "");
        try (Sandglass client = builder(user).connect()) {
            SandboxHandle box = client.attach("box");
            assertEchoes(box, 2);
            box.exec("sh", "-c", "echo kept > /note");

            box.pause();
            assertFails(() -> box.exec("true"), "Paused");
            box.resume();
            for (SnapshotType type : List.of(SnapshotType.FILESYSTEM, SnapshotType.MEMORY)) {
                assertEchoes(box, 1);
                try (SandboxHandle copy = client.create(
                        SandboxRequest.fromSnapshot(box.snapshot(type).name()))) {
                    assertThat(copy.exec("cat", "/note").stdout()).isEqualTo("kept\n");
                }
            }

            assertEchoes(box, 1);
            String before = uid(namespace);
            namespace.kubectl("delete", "pod", "box").output();
            eventually("a new pod")
                    .ignoreExceptions()
                    .until(() -> !uid(namespace).equals(before));
            namespace.awaitCondition("pod/box", "Ready");
            namespace.awaitCondition("sbx/box", "Ready");
            assertEchoes(box, 3);
            assertThat(box.exec("test", "-e", "/note").exitCode()).isEqualTo(1);
        }
    }

    private static void assertEchoes(SandboxHandle box, int times) {
        for (int i = 0; i < times; i++) {
            String word = "\"☃\\ $HOME\n" + i;
            assertThat(box.exec("sh", "-c", "printf %s \"$0\"; printf $1 >&2; exit $1", word, "" + i))
                    .isEqualTo(new ExecResult(i, word, "" + i));
        }
    }

    private static String uid(TestNamespace namespace) {
        return namespace.get("pod/box").at("/metadata/uid").asText();
    }

    /** The shim keeps a file for each exec that is open. */
    private static List<String> execs(TestCluster cluster, TestNamespace namespace) {
        String container = namespace
                .get("pod/box")
                .at("/status/containerStatuses/0/containerID")
                .asText()
                .replace("containerd://", "");
        String bundle = "/run/containerd/io.containerd.runtime.v2.task/k8s.io/" + container;
        return cluster.sh(Sentry.of(cluster, namespace, "box").node(), "ls " + bundle)
                .lines()
                .filter(file -> file.matches("\\p{XDigit}+\\.pid"))
                .toList();
    }

    private static Sandglass.Builder builder(UserShell user) {
        return Sandglass.builder().kubeconfig(user.kubeconfig());
    }
}
