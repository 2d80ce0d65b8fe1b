package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import org.junit.jupiter.api.Test;

@EndToEnd
class VolumesIT {
    private static final String CLAIM =
            "volumeClaimTemplates: [{metadata: {name: workspace}, spec: {storageClassName: %s, resources: {requests: {storage: 1Mi}}}}]";

    @Test
    void workspaceOutlivesALostPodAndAStopStaysOutOfAForkAndGoesWithItsSandbox(
            TestNamespace namespace, TestCluster cluster) {
        String node = cluster.nodes().get(0);
        try (NodeVolume volume = new NodeVolume(cluster, node, namespace.name())) {
            SandboxHandle box = SandboxHandle.create(
                    namespace, "box", BUSYBOX + ", saveOnStop: memory, " + CLAIM.formatted(volume.storageClass()));
            box.await("Running");
            namespace.exec("box", "sh", "-c", "echo kept >/workspace/file; touch /lost");
            namespace.kubectl("delete", "pod", "box").output();
            box.await("Running", 2);
            assertThat(namespace.exec("box", "sh", "-c", "cat /workspace/file; test ! -e /lost"))
                    .isEqualTo("kept");

            Guests.ask(namespace, "box", "Stopped");
            box.await("Stopped");
            Guests.resume(namespace, "box");
            assertThat(namespace.exec("box", "cat", "/workspace/file")).isEqualTo("kept");

            SandboxHandle.create(namespace, "fork", "from: {sandbox: box}").await("Running");
            assertThat(namespace.exec("fork", "sh", "-c", "touch /workspace/other; ls /workspace"))
                    .isEqualTo("other");
            assertThat(namespace.exec("box", "ls", "/workspace")).isEqualTo("file");

            assertThat(namespace.names("pvc")).containsExactly("persistentvolumeclaim/workspace-box");
            namespace.kubectl("delete", "sbx", "box").output();
            eventually("the claim to go").until(() -> namespace.names("pvc").isEmpty());
        }
    }

    @Test
    void claimThatCannotBeMadeIsExplained(TestNamespace namespace) {
        String claim = CLAIM.formatted("none");
        namespace.apply(
                "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: workspace-taken},"
                        + " spec: {accessModes: [ReadWriteOnce], storageClassName: none, resources: {requests: {storage: 1Mi}}}}");
        SandboxHandle taken = SandboxHandle.create(namespace, "taken", BUSYBOX + ", " + claim);
        SandboxHandle sizeless = SandboxHandle.create(
                namespace, "sizeless", BUSYBOX + ", volumeClaimTemplates: [{metadata: {name: a}, spec: {}}]");
        SandboxHandle unbound = SandboxHandle.create(namespace, "unbound", BUSYBOX + ", " + claim);

        taken.await("NameTaken");
        assertThat(SandboxHandle.condition(sizeless.await("InvalidSpec"), "Ready", "message"))
                .contains("storage");
        assertThat(SandboxHandle.condition(unbound.await("Unschedulable"), "Ready", "message"))
                .contains("unbound");
        assertThat(namespace
                        .tryApply(SandboxHandle.manifest("unbound", BUSYBOX + ", " + claim.replace("1Mi", "2Mi")))
                        .stderr())
                .contains("is immutable");
        assertThat(namespace
                        .tryApply(SandboxHandle.manifest("lease", "from: {pool: a}, " + claim))
                        .stderr())
                .contains("does not go with from.pool");
    }
}
