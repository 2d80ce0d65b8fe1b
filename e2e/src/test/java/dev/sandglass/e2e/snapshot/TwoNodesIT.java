package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.on;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** With a bucket, and nodes that differ in their engines and their disks. */
@Disruptive
@Lengthy
class TwoNodesIT {
    private static final String RUNSC = "/usr/local/sbin/runsc";
    private static final String SNAPSHOTS = "/var/lib/sandglass/snapshots";
    private static final String[] LIMITS = {"snapshots.diskReserve=0", "snapshots.maxSize=150Mi"};

    private final TestCluster cluster;
    private final TestNamespace namespace;

    TwoNodesIT(TestCluster cluster, TestNamespace namespace) {
        this.cluster = cluster;
        this.namespace = namespace;
    }

    @Test
    void snapshotsCrossNodesAndOutlastFaults() throws IOException {
        assumeTrue(cluster.nodes().size() > 1, "it needs two nodes");
        String first = cluster.nodes().get(0);
        String second = cluster.nodes().get(1);
        try (TestBucket bucket = cluster.startBucket()) {
            // One more byte makes another engine.
            cluster.sh(
                    first,
                    "cp \"$(command -v runsc)\" /usr/local/next; echo >>/usr/local/next; mkdir -p /usr/local/sbin; mv /usr/local/next "
                            + RUNSC + "; cp -R /usr/local/bin/gvisor-bin /usr/local/sbin");
            cluster.sh(second, "mount -t tmpfs -o size=64m,mode=700 small " + SNAPSHOTS);
            upgrade(bucket);

            SnapshotHandle snapshot = counterGoesOnOnTheOtherNode(bucket, first, second);
            stopOnAFullDiskLeavesTheSandboxRunning(second);
            captureOutlastsItsAgent(first, second);
            missingEngineRefusesTheRestore(bucket, snapshot, second);

            snapshot.delete();
            eventually("the bucket to lose the data")
                    .untilAsserted(() -> assertThat(bucket.objects("")).noneMatch(key -> key.contains("/counters/")));
        } finally {
            cluster.sh(first, "rm -rf /usr/local/sbin/gvisor-bin " + RUNSC);
            cluster.sh(second, "umount -l " + SNAPSHOTS + " || true");
        }
    }

    private void upgrade(TestBucket bucket, String... more) {
        cluster.upgrade(Stream.of(bucket.chartValues(), LIMITS, more)
                .flatMap(Stream::of)
                .toArray(String[]::new));
        cluster.agent().start();
    }

    private void engineIsRefusedUntilItIsListed(TestBucket bucket, SnapshotHandle snapshot, String node) {
        String digest = snapshot.status().engine().digest();

        JsonNode status = snapshot.restore("refused", on(node)).await("EngineUnavailable");

        assertThat(SandboxHandle.condition(status, "Stalled", "message"))
                .contains("add " + digest + " to the Helm value snapshots.bucket.trustedEngines");
        assertThat(cluster.sh(node, "ls /var/lib/sandglass/engines")).doesNotContain(snapshot.engineHex());
        upgrade(bucket, "snapshots.bucket.trustedEngines={" + digest + "}");
    }

    private SnapshotHandle counterGoesOnOnTheOtherNode(TestBucket bucket, String first, String second) {
        SandboxHandle source = SandboxHandle.create(namespace, "source", """
                clock: {offset: +5d}, podTemplate: {spec: {terminationGracePeriodSeconds: 0, %s,
                  containers: [{name: main, %2$s}, {name: second, %2$s}]}}
                """.formatted(on(first), Ticker.SPEC));
        source.await("Running");
        Map<String, Ticker> before =
                Map.of("main", Ticker.next(source), "second", Ticker.next(namespace, "source", "second"));
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "counters", "sandbox: source, type: memory");
        assertThat(snapshot.status().storage()).isEqualTo("Bucket");
        assertThat(cluster.sh(second, "ls /var/lib/sandglass/engines")).doesNotContain(snapshot.engineHex());
        namespace.kubectl("delete", "sbx", "source", "--cascade=foreground").output();
        engineIsRefusedUntilItIsListed(bucket, snapshot, second);

        SandboxHandle copy = snapshot.restore("copy", on(second) + ", clock: {offset: -30d}");

        assertThat(copy.await("Running").path("nodeName").asText()).isEqualTo(second);
        before.forEach((container, earlier) ->
                Ticker.nextAt(copy, container, Duration.ofDays(-30)).assertGoesOnFrom(earlier));
        assertThat(cluster.sh(second, "cat /run/sandglass/sandboxes/*/plan")).contains(snapshot.engineHex());
        namespace.kubectl("delete", "sbx", "copy", "--wait=false").output();
        return snapshot;
    }

    private void stopOnAFullDiskLeavesTheSandboxRunning(String node) {
        String spec =
                "image: '%s', command: [ticker, '100'], clock: {offset: 1h}, %s".formatted(Images.PROGRAMS, on(node));
        SandboxHandle sandbox = SandboxHandle.create(namespace, "large", spec);
        sandbox.await("Running");
        namespace.exec(
                "large",
                "sh",
                "-c",
                "dd if=/dev/urandom bs=1M count=1 >/a; for i in $(seq 70); do cat /a; done >/large");
        Ticker before = Ticker.next(sandbox);

        for (String type : List.of("filesystem", "memory")) {
            JsonNode status =
                    sandbox.edit(spec + ", state: Stopped, saveOnStop: " + type).await("SaveFailed");
            assertThat(SandboxHandle.condition(status, "Stalled", "message"))
                    .containsAnyOf("node's disk", "space left");
            eventually("the sandbox to run on")
                    .until(() ->
                            namespace.tryExec("large", "test", "-s", "/large").succeeded());
            Ticker.next(sandbox).assertGoesOnFrom(before);
            assertThat(cluster.sh(node, "find " + SNAPSHOTS + "/scratch -type f"))
                    .isEmpty();
        }
        namespace.kubectl("delete", "sbx", "large", "--wait=false").output();
    }

    private void captureOutlastsItsAgent(String first, String second) throws IOException {
        SandboxHandle source =
                SandboxHandle.create(namespace, "sparse", Ticker.SPEC + ", clock: {offset: -1y}, " + on(first));
        source.await("Running");
        // Reading this takes the capture some seconds.
        namespace.exec("sparse", "sh", "-c", "echo end | dd of=/sparse bs=1 seek=30000000000");
        Ticker before = Ticker.next(source);
        Process killer = cluster.onNode(
                        first, "sh", "-c", """
                until ls /run/sandglass/sandboxes/*/halted; do sleep 0.05; done >/dev/null 2>&1
                kill -KILL %s
                """.formatted(cluster.agent().pidInShell()))
                .start();
        try {
            SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "interrupted", "sandbox: sparse");

            eventually("the kubelet to count the agent's death")
                    .until(() -> cluster.agent().pods().stream()
                            .map(agent ->
                                    agent.getStatus().getContainerStatuses().get(0))
                            .anyMatch(agent -> agent.getRestartCount() > 0));
            Ticker.next(source).assertGoesOnFrom(before);
            snapshot.restore("moved", on(second)).await("Running");
            assertThat(Sentry.of(cluster, namespace, "moved").plan())
                    .as("the plan on a node with another engine")
                    .noneMatch(line -> line.contains(snapshot.engineHex()));
            assertThat(namespace.exec("moved", "tail", "-c", "4", "/sparse")).isEqualTo("end");
        } finally {
            killer.destroy();
        }

        namespace.exec(
                "sparse",
                "sh",
                "-c",
                "rm /sparse; head -c 1000000 /dev/urandom >/a; for i in $(seq 170); do cat /a; done >/large");
        for (String type : List.of("filesystem", "memory")) {
            assertThat(SnapshotHandle.create(namespace, "large-" + type, "sandbox: sparse, type: " + type)
                            .await("TooLarge"))
                    .contains("snapshots.maxSize");
        }
    }

    private void missingEngineRefusesTheRestore(TestBucket bucket, SnapshotHandle snapshot, String node) {
        bucket.objects("").stream().filter(key -> key.contains("/engines/")).forEach(bucket::delete);
        cluster.sh(node, "rm -rf /var/lib/sandglass/engines/*" + snapshot.engineHex());

        JsonNode status = snapshot.restore("engineless", on(node)).await("EngineUnavailable");

        assertThat(status.path("phase").asText()).isEqualTo("Failed");
        assertThat(SandboxHandle.condition(status, "Stalled", "message")).contains(snapshot.engineHex());
    }
}
