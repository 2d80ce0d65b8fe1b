package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import org.junit.jupiter.api.Test;

/** An object that is nested deeper than Jackson reads by default harms nothing but itself. */
@Disruptive
class DeepObjectIT {
    private static final String DEEP = """
            {"apiVersion": "sandglass.dev/v1alpha1", "kind": "SandboxSnapshot",
             "metadata": {"name": "deep", "labels": {"%s": "%s"}}, "spec": {"sandbox": "box", "deep": %s}}""";

    @Test
    void agentControllerAndCommandWorkOn(TestCluster cluster, TestNamespace namespace, UserShell user) {
        String node = SandboxHandle.create(namespace, "box", BUSYBOX)
                .await("Running")
                .get("nodeName")
                .asText();
        String nested = "{\"a\":".repeat(1_500) + "1" + "}".repeat(1_500);
        namespace
                .kubectl("create", "--filename=-")
                .input(DEEP.formatted(Names.NODE_LABEL, Names.nodeLabelValue(node), nested))
                .output();
        try {
            namespace
                    .kubectl("wait", "sandboxsnapshot/deep", "--for=jsonpath={.status.phase}=Failed", "--timeout=3m")
                    .output();
            SnapshotHandle.capture(namespace, "watched", "sandbox: box");
            cluster.agent().restart();
            SnapshotHandle.capture(namespace, "listed", "sandbox: box");

            assertThat(user.sandglass("list", "snapshots", "--output=yaml").stdout())
                    .contains("spec.deep is unknown", "watched", "listed");
        } finally {
            namespace.kubectl("delete", "sandboxsnapshot/deep").output();
        }
    }
}
