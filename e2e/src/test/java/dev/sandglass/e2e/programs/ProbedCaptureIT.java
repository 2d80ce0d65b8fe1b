package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import org.junit.jupiter.api.Test;

/** A guest answers no probe while its memory is captured. These probes never run: on a busy machine they could fail anyway. */
@EndToEnd
@AlsoOnOldStack
class ProbedCaptureIT {
    private static final String CAUSE = "livenessProbe of the container web";

    @Test
    void captureThatStallsIsCalledOffAndItsSourceGoesOn(TestCluster cluster, TestNamespace namespace) {
        server(namespace, "", 2);
        namespace.exec(
                "source", "sh", "-c", "echo work >/kept; yes | dd of=/big bs=1M count=200 iflag=fullblock conv=fsync");
        boolean tellsOutcome = TestCluster.stack() != Stack.OLD;
        if (tellsOutcome) {
            namespace.exec("source", "sh", "-c", "exec 3</proc/gvisor/checkpoint; cat <&3 >/outcome 2>&1 &");
        }
        Sentry sentry = Sentry.of(cluster, namespace, "source");
        // Behind the back of the kubelet and the agent, as a busy node would.
        String limitCpu = """
                for pod in $(find /sys/fs/cgroup -name '*pod%s*'); do
                  for file in $pod/cpu.cfs_quota_us $pod/cpu.max; do test ! -e $file || echo %%d >$file; done
                done""".formatted(
                        namespace.get("pod/source").at("/metadata/uid").asText().replace('-', '?'));

        cluster.sh(sentry.node(), limitCpu.formatted(1000));
        SnapshotHandle snapshot = SnapshotHandle.create(namespace, "saved", "sandbox: source, type: memory");
        String unlinked = """
                for file in $(grep -ls %s /proc/[0-9]*/cmdline); do ls -l "${file%%cmdline}fd" 2>/dev/null; done \\
                  | grep -c 'checkpoint.img (deleted)' || true""".formatted(sentry.sandboxId());
        try {
            eventually("the agent to spoil the checkpoint")
                    .until(() -> !cluster.sh(sentry.node(), unlinked).equals("0"));
        } finally {
            cluster.sh(sentry.node(), limitCpu.formatted(200_000));
        }

        assertThat(snapshot.await("CaptureFailed")).contains(CAUSE, "failureThreshold");
        assertThat(namespace.exec("source", "sh", "-c", "cat /kept; wget -qO- http://127.0.0.1:8080/kept"))
                .isEqualTo("work\nwork");
        if (tellsOutcome) {
            assertThat(eventually("gVisor's word on the checkpoint")
                            .until(() -> namespace.exec("source", "cat", "/outcome"), word -> !word.isEmpty()))
                    .as("a checkpoint that ran to its end gives resume")
                    .isEqualTo("error");
        }
    }

    @Test
    @Slow
    void captureThatCouldNotBeCalledOffInTimeNeverBegins(TestCluster cluster, TestNamespace namespace) {
        server(namespace, "resources: {limits: {cpu: 100m}, requests: {cpu: 10m}},", 1);
        namespace.exec("source", "dd", "if=/dev/zero", "of=/big", "bs=1M", "count=150", "conv=fsync");
        Sentry sentry = Sentry.of(cluster, namespace, "source");

        // A capture that had begun could not end while the sentry is stopped.
        sentry.signal("STOP");
        try {
            assertThat(SnapshotHandle.create(namespace, "saved", "sandbox: source, type: memory")
                            .await("CaptureFailed"))
                    .contains(CAUSE);
        } finally {
            sentry.signal("CONT");
        }
    }

    private static void server(TestNamespace namespace, String fields, int periodSeconds) {
        SandboxHandle.create(namespace, "source", """
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [{name: web, %s, %s
                  command: [httpd, -f, -p, '8080'],
                  livenessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 3600, periodSeconds: %d}}]}}
                """.formatted(PROGRAMS, fields, periodSeconds))
                .await("Running");
    }
}
