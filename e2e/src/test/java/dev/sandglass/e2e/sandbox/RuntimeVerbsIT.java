package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import org.junit.jupiter.api.Test;

/** What containerd asks of the runtime besides running containers. */
@EndToEnd
@AlsoOnOldStack
class RuntimeVerbsIT {
    @Test
    void podIsResizedInPlaceWhileRunningOrPaused(TestNamespace namespace) {
        SandboxHandle sandbox =
                SandboxHandle.create(namespace, "resized", BUSYBOX + ", resources: {limits: {memory: 128Mi}}");
        sandbox.await("Running");

        resize(sandbox, "160Mi");
        assertThat(namespace.exec("resized", "cat", "/sys/fs/cgroup/memory/memory.limit_in_bytes"))
                .isEqualTo(Integer.toString(160 << 20));
        Guests.pause(namespace, "resized");
        resize(sandbox, "400Mi");
        Guests.resume(namespace, "resized");

        // Its buffer is above both earlier limits.
        namespace.exec("resized", "dd", "if=/dev/zero", "of=/dev/null", "bs=200M", "count=1");
        assertThat(sandbox.await("Running").path("starts").asInt()).isEqualTo(1);
    }

    @Test
    void lowerCpuLimitReachesThePodsCgroup(TestCluster cluster, TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(
                namespace, "slowed", BUSYBOX + ", resources: {limits: {cpu: 1}, requests: {cpu: 10m}}");
        sandbox.await("Running");
        String quota =
                "find /sys/fs/cgroup -name '*pod%s*' -exec cat {}/cpu.cfs_quota_us {}/cpu.max ';' 2>/dev/null; true"
                        .formatted(sandbox.pod().getMetadata().getUid().replace('-', '?'));

        namespace
                .kubectl("patch", "pod/slowed", "--subresource=resize", "--patch")
                .with("spec: {containers: [{name: main, resources: {limits: {cpu: 700m}}}]}")
                .output();

        eventually("the pod's quota to fall")
                .until(
                        () -> cluster.sh(sandbox.pod().getSpec().getNodeName(), quota),
                        text -> text.startsWith("70000"));
    }

    @Test
    void containerdLearnsThatThereAreNoUserNamespaces(TestCluster cluster, TestNamespace namespace) {
        assumeTrue(cluster.isLocal() && TestCluster.stack() != Stack.OLD, "it needs containerd 2");
        JsonNode runtime = Guests.json(cluster.sh(
                cluster.nodes().get(0),
                "ctr plugins inspect-runtime --runtime io.containerd.runc.v2"
                        + " --runc-binary /var/lib/sandglass/bin/sandglass-launcher"));
        assertThat(runtime.at("/Features/linux/mountExtensions/idmap/enabled").asText())
                .isEqualTo("false");

        SandboxHandle sandbox = SandboxHandle.create(
                namespace,
                "mapped",
                "podTemplate: {spec: {hostUsers: false, containers: [{name: a, " + BUSYBOX + "}]}}");
        assertThat(condition(sandbox.await("RuntimeError"), "Ready", "message"))
                .contains("does not support user namespaces");
    }

    private static void resize(SandboxHandle sandbox, String memory) {
        String pod = "pod/" + sandbox.name();
        String patch =
                "spec: {containers: [{name: main, resources: {requests: {memory: %1$s}, limits: {memory: %1$s}}}]}";
        sandbox.namespace()
                .kubectl("patch", pod, "--subresource=resize", "--patch", patch.formatted(memory))
                .output();
        eventually("the kubelet to report a limit of " + memory)
                .untilAsserted(() -> assertThat(sandbox.namespace()
                                .get(pod)
                                .at("/status/containerStatuses/0/resources/limits/memory")
                                .asText())
                        .isEqualTo(memory));
    }
}
