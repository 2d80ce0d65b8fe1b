package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** containerd replaces a container whose start it did not see to its end, which must not lose the restored memory. */
@Disruptive
@AlsoOnOldStack
class InterruptedRestoreIT {
    /** The kubelet creates no container while the ConfigMap is missing, which gives the test its moment. */
    private static final String SPEC =
            Ticker.SPEC + ", env: [{name: GATE, valueFrom: {configMapKeyRef: {name: gate, key: open}}}]";

    private static final String GATE =
            "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: gate}, data: {open: 'yes'}}";

    /** Puts a script in front of one sandbox's runsc, which stops containerd just before a restore would return. */
    private static final String TRAP = """
            cd /run/sandglass/sandboxes/%s
            until ls restored.*; do sleep 0.1; done
            cat >/var/lib/restore-trap <<END
            #!/bin/sh
            $(sed -n 's/^runsc //p' plan) "\\$@" || exit
            case "\\$*" in *' restore '*) systemctl stop containerd; sleep 3; touch $PWD/sprung;; esac
            END
            chmod +x /var/lib/restore-trap
            sed -i 's,^runsc .*,runsc /var/lib/restore-trap,' plan
            """;

    @Test
    void memoryIsRestoredAgainAndNeverReplacedByTheBareImage(TestCluster cluster, TestNamespace namespace) {
        assumeTrue(cluster.isLocal(), "it stops containerd, and needs to reach the node without it");
        namespace.apply(GATE);
        SandboxHandle source = SandboxHandle.create(namespace, "source", SPEC);
        String node = source.await("Running").get("nodeName").asText();
        Ticker before = Ticker.next(source);
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "saved", "sandbox: source, type: memory");
        namespace.kubectl("delete", "sbx/source", "configmap/gate").output();
        eventually("the source to go").until(() -> source.pod() == null);

        SandboxHandle copy = snapshot.restore("copy", "clock: {offset: -30d}");
        copy.await("ContainerError");
        String id = eventually("the node's report")
                .until(() -> NodeReport.fromAnnotations(copy.pod().getMetadata().getAnnotations()), Optional::isPresent)
                .orElseThrow()
                .sandboxId();
        cluster.sh(node, TRAP.formatted(id));
        try {
            namespace.apply(GATE);
            eventually("containerd to stop")
                    .until(() -> cluster.onNode(node, "test", "-e", "/run/sandglass/sandboxes/" + id + "/sprung")
                            .run()
                            .succeeded());
        } finally {
            cluster.sh(node, "systemctl start containerd");
        }

        copy.await("Running", 2);
        Ticker.nextAt(copy, "main", Duration.ofDays(-30)).assertGoesOnFrom(before);
    }
}
