package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A snapshot's data on its node: damaged, lost, back again, and freed. */
@EndToEnd
@Lengthy
class SnapshotDataIT {
    private static SnapshotHandle capture(TestNamespace namespace, String type) {
        SandboxHandle.create(namespace, "source", Ticker.SPEC).await("Running");
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "saved", "sandbox: source, type: " + type);
        namespace.kubectl("delete", "sbx", "source", "--wait=false").output();
        return snapshot;
    }

    private static void inDataFolder(TestCluster cluster, SnapshotHandle snapshot, String script) {
        cluster.sh(snapshot.status().nodeName(), "cd " + snapshot.folder() + "/data; " + script);
    }

    @ParameterizedTest
    @CsvSource({
        "memory, pages.img, printf altered | dd of=pages.img bs=1 seek=5000 conv=notrunc",
        "filesystem, main.files, truncate -s 20 main.files"
    })
    void damagedDataEndsTheRestoreForGoodAndMendedDataIsReadyAgain(
            String type, String file, String damage, TestCluster cluster, TestNamespace namespace) {
        SnapshotHandle snapshot = capture(namespace, type);
        String backup = "/var/lib/" + namespace.name();
        inDataFolder(cluster, snapshot, "cp " + file + " " + backup + "; " + damage);

        SandboxHandle sandbox = snapshot.restore("victim", "");

        JsonNode status = sandbox.await("DataUnavailable");
        assertThat(SandboxHandle.condition(status, "Stalled", "message")).contains(file);
        assertThat(status.path("starts").asInt()).isLessThanOrEqualTo(1);
        assertThat(snapshot.await("DataUnavailable")).contains(file);
        awaitNothingLeft(cluster, snapshot, sandbox);

        namespace.kubectl("delete", "sbx", "victim").output();
        inDataFolder(cluster, snapshot, "mv " + backup + " " + file);
        snapshot.await("Captured");
        snapshot.restore("mended", "").await("Running");
    }

    /** The manifest cannot vouch for a state file that gVisor itself refuses, here for want of a mount. */
    @Test
    void restoreThatGvisorRefusesIsNotTriedAgain(TestCluster cluster, TestNamespace namespace) {
        String container = "containers: [{name: main, image: '%s', command: [ticker], volumeMounts: [%s]}]";
        SandboxHandle.create(
                        namespace,
                        "source",
                        "podTemplate: {spec: {terminationGracePeriodSeconds: 0, volumes: [{name: data, emptyDir: {}}], %s}}"
                                .formatted(container.formatted(Images.PROGRAMS, "{name: data, mountPath: /data}")))
                .await("Running");
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "saved", "sandbox: source, type: memory");

        namespace.apply("""
                {apiVersion: v1, kind: Pod, metadata: {name: bare, annotations: {sandglass.dev/restore-from: saved}},
                 spec: {runtimeClassName: gvisor-sandglass, nodeName: %s, %s}}
                """.formatted(snapshot.status().nodeName(), container.formatted(Images.PROGRAMS, "")));

        eventually("the kubelet to be refused another sandbox")
                .untilAsserted(() -> assertThat(namespace.events("bare"))
                        .filteredOn(event -> event.getReason().equals("FailedCreatePodSandBox"))
                        .anySatisfy(event -> assertThat(event.getMessage()).contains("could not restore the memory")));
        SandboxHandle bare = new SandboxHandle(namespace, "bare");
        NodeReport report = eventually("the report of the failure")
                .until(
                        () -> NodeReport.fromAnnotations(
                                        bare.pod().getMetadata().getAnnotations())
                                .filter(found -> found.failure() != null),
                        Optional::isPresent)
                .orElseThrow();
        assertThat(report.failure().reason()).isEqualTo("RestoreFailed");
        namespace.kubectl("delete", "pod", "bare").output();
        awaitNothingLeft(cluster, snapshot, bare);
        eventually("its shim to end")
                .untilAsserted(() -> assertThat(cluster.sh(
                                snapshot.status().nodeName(), "cat /proc/[0-9]*/cmdline 2>/dev/null || true"))
                        .contains("containerd-shim")
                        .doesNotContain(report.sandboxId()));
    }

    private static void awaitNothingLeft(TestCluster cluster, SnapshotHandle snapshot, SandboxHandle sandbox) {
        sandbox.awaitNoPod();
        String node = snapshot.status().nodeName();
        String pod = "\"namespace\":\"%s\",\"name\":\"%s\""
                .formatted(sandbox.namespace().name(), sandbox.name());
        // The agent keeps a record for as long as the sentry lives or runsc knows one of its containers.
        eventually("the node to forget the pod")
                .until(() -> !cluster.onNode(node, "grep", "-rqF", pod, "/run/sandglass/sandboxes")
                        .run()
                        .succeeded());
    }

    @Test
    void deletionWaitsForARestoreAndThenFreesTheData(TestCluster cluster, TestNamespace namespace) {
        SnapshotHandle snapshot = capture(namespace, "memory");
        String node = snapshot.status().nodeName();
        String folder = snapshot.folder();
        String gate = "gate-" + namespace.name();
        SandboxHandle reader = snapshot.restore("reader", "nodeSelector: {" + gate + ": open}");
        reader.await("Unschedulable");

        snapshot.delete();

        assertThat(snapshot.get().isMarkedForDeletion()).isTrue();
        cluster.kubectl("label", "node", node, gate + "=open").output();
        try {
            reader.await("Running");
            eventually("the snapshot to go").until(() -> snapshot.get() == null);
            eventually("its data to go")
                    .until(() ->
                            !cluster.onNode(node, "test", "-e", folder).run().succeeded());
            Ticker first = Ticker.next(reader);
            Ticker.next(reader).assertGoesOnFrom(first);
        } finally {
            cluster.kubectl("label", "node", node, gate + "-").output();
        }
    }

    @Test
    void lostDataShowsWithoutARestore(TestCluster cluster, TestNamespace namespace) {
        SnapshotHandle snapshot = capture(namespace, "filesystem");

        inDataFolder(cluster, snapshot, "rm main.files");

        assertThat(snapshot.await("DataUnavailable")).contains("main.files");
        assertThat(SnapshotHandle.ready(snapshot.status()).getStatus()).isEqualTo("False");
        SandboxHandle sandbox = snapshot.restore("late", "");
        sandbox.await("DataUnavailable");
        assertThat(sandbox.pod()).isNull();
    }
}
