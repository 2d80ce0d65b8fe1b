package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.e2e.harness.Component;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Objects near the API server's own limit, against the chart's memory limits. */
@Disruptive
@Lengthy
class LargeObjectsIT {
    private static final int MANY = 50;
    private static final LargeEnv ENV = new LargeEnv(9);
    private static final LargeEnv ALLOWED = new LargeEnv(2);
    private static final String API = "/apis/sandglass.dev/v1alpha1";

    private final TestCluster cluster;
    private final TestNamespace namespace;

    LargeObjectsIT(TestCluster cluster, TestNamespace namespace) {
        this.cluster = cluster;
        this.namespace = namespace;
    }

    @Test
    void controllerAndAgentWorkOnAndStartAgain() {
        List<Component> components = List.of(cluster.controller(), cluster.agent());
        components.forEach(Component::restart);
        try {
            String node = startWithLargeVariables("large");
            for (int i = 0; i < MANY; i++) {
                create(API, "SandboxSnapshot", "sandboxsnapshots", "s" + i, "\"sandbox\": \"large\"");
                awaitWithoutCrash(new SnapshotHandle(namespace, "s" + i));
                storeWhatNeverRuns(i, node);
            }
            assertOnlyTheLargeSpecsAreRefused();
            assertNoCrash();

            components.forEach(Component::restart);

            assertLargeSnapshotsStillServe();
            assertNoCrash();
        } finally {
            for (String kind : List.of("sandboxpools", "sandboxes", "sandboxsnapshots")) {
                namespace.client().raw(API + "/namespaces/" + namespace.name() + "/" + kind, "DELETE", null);
            }
        }
    }

    /** From a snapshot as the first release recorded it, since no spec of that size starts any more. */
    private String startWithLargeVariables(String name) {
        SandboxHandle.create(namespace, "small", BUSYBOX).await("Running");
        SnapshotHandle seed = SnapshotHandle.capture(namespace, "seed", "sandbox: small");
        namespace
                .kubectl("patch", "sandboxsnapshot/seed", "--subresource=status", "--type=json")
                .with("--patch-file=/dev/stdin")
                .input("[{\"op\": \"add\", \"path\": \"/status/podTemplate/spec/containers/0/env\", \"value\": %s}]"
                        .formatted(ENV.json()))
                .output();
        return seed.restore(name, "").await("Running").path("nodeName").asText();
    }

    private void storeWhatNeverRuns(int number, String node) {
        String spec = specWith(ENV);
        create(API, "Sandbox", "sandboxes", "refused" + number, spec);
        create(API, "SandboxPool", "sandboxpools", "refused" + number, "\"size\": 1, " + spec);
        // The kubelet turns it away, and it stays in the watch of the node's agent.
        create("/api/v1", "Pod", "pods", "plain" + number, """
                "nodeName": "%s", "nodeSelector": {"no": "node"}, "containers": [{"name": "main", %s}]
                """.formatted(node, spec));
    }

    private void assertOnlyTheLargeSpecsAreRefused() {
        String last = "refused" + (MANY - 1);
        SandboxHandle sandbox = new SandboxHandle(namespace, last);
        assertThat(SandboxHandle.condition(sandbox.await("InvalidSpec"), "Ready", "message"))
                .contains("900,", "256 KiB", "ConfigMap");
        assertThat(sandbox.pod()).isNull();
        eventually("the pool's refusal")
                .untilAsserted(() -> assertThat(SandboxHandle.condition(
                                namespace.get("sandboxpool/" + last).path("status"), "Ready", "message"))
                        .contains("256 KiB"));

        create(API, "Sandbox", "sandboxes", "allowed", specWith(ALLOWED));
        new SandboxHandle(namespace, "allowed").await("Running");
        assertThat(ALLOWED.isWholeIn(namespace, "allowed")).isTrue();
    }

    private void assertLargeSnapshotsStillServe() {
        SnapshotHandle.capture(namespace, "after", "sandbox: large")
                .restore("copy", "")
                .await("Running");
        assertThat(ENV.isWholeIn(namespace, "copy")).isTrue();

        PoolHandle.create(namespace, "pool", "size: 1, warm: 1, from: {snapshot: s0}");
        String member = SandboxHandle.create(namespace, "lease", "from: {pool: pool}")
                .await("Running")
                .path("podName")
                .asText();
        assertThat(ENV.isWholeIn(namespace, member)).isTrue();
    }

    private static String specWith(LargeEnv env) {
        return "\"image\": \"busybox:stable\", \"env\": " + env.json();
    }

    // Not by kubectl apply, whose annotation could not hold it.
    private void create(String api, String kind, String plural, String name, String spec) {
        String version = api.replaceFirst("/apis?/", "");
        // The label puts a pod into the controller's watch.
        namespace.client().raw(api + "/namespaces/" + namespace.name() + "/" + plural, "POST", """
                {"apiVersion": "%s", "kind": "%s", "metadata": {"name": "%s", "labels": {"%s": "none"}}, "spec": {%s}}
                """.formatted(
                        version, kind, name, Names.SANDBOX_LABEL, spec));
    }

    private void awaitWithoutCrash(SnapshotHandle snapshot) {
        eventually("the capture of " + snapshot.name())
                .failFast(this::assertNoCrash)
                .until(() -> SnapshotHandle.ready(snapshot.status()).getReason(), "Captured"::equals);
    }

    private void assertNoCrash() {
        assertThat(Stream.of(cluster.controller(), cluster.agent())
                        .flatMap(component -> component.pods().stream())
                        .flatMap(pod -> pod.getStatus().getContainerStatuses().stream()))
                .filteredOn(container -> container.getRestartCount() > 0)
                .extracting(ContainerStatus::getName, container -> container.getLastState())
                .isEmpty();
    }
}
