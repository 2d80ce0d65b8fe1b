package dev.sandglass.e2e.upgrade;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.OwnCluster;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.LargeEnv;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import dev.sandglass.e2e.upgrade.NodeSandboxes.Frozen;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** What the last release made goes through a Helm upgrade to the working tree, and through a rollback. */
@OwnCluster
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpgradeIT {
    private static final int AFTER_THE_OTHERS = Order.DEFAULT + 1;
    private static final LargeEnv LARGE = new LargeEnv(3);

    @RegisterExtension
    final AfterEachCallback onFailure =
            context -> context.getExecutionException().ifPresent(failure -> describeCluster());

    @AutoClose
    private TestCluster cluster;

    @AutoClose
    private TestBucket bucket;

    private TestNamespace namespace;
    private Rollouts rollouts;

    /** The first has no runsc of its own, so its gVisor changes with the image. */
    private List<NodeSandboxes> nodes;

    private String releasedGvisor;
    private final List<Saved> snapshots = new ArrayList<>();
    private List<Reading> running;
    private List<Frozen> frozen;
    private List<Reading> stopped;
    private PoolHandle pool;
    private Reading lease;
    private SandboxHandle large;
    private Map<String, String> releasedPods;

    private record Saved(SnapshotHandle snapshot, boolean memory, Reading source, NodeSandboxes restorer) {
        @Override
        public String toString() {
            return snapshot.name();
        }
    }

    // With empty caches, this builds gVisor and containerd.
    @BeforeAll
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void useTheReleaseAndUpgrade(@TempDir Path scratch) throws IOException {
        cluster = TestCluster.startBare("upgrade", List.of(Stack.CURRENT, Stack.OLD));
        namespace = cluster.newNamespace("upgrade");
        nodes = cluster.nodes().stream()
                .map(node -> new NodeSandboxes(namespace, node))
                .toList();
        cluster.sh(nodes.get(0).node(), "rm -r /usr/local/bin/runsc /usr/local/bin/gvisor-bin");
        rollouts = Rollouts.prepare(cluster, scratch);
        try {
            useTheRelease();
            rollouts.upgrade(bucket.chartValues());
        } catch (RuntimeException | AssertionError failure) {
            describeCluster();
            throw failure;
        }
    }

    private void useTheRelease() throws IOException {
        rollouts.installRelease();
        releasedGvisor = rollouts.gvisorOn(nodes.get(0).node());
        List<Reading> sources = onEachNode(node -> node.run("running"));
        stopped = onEachNode(node -> node.stop("stopped"));
        capture(sources.get(0), Captured.ON_NODE, nodes.get(0));
        capture(sources.get(1), Captured.ON_NODE, nodes.get(1));

        bucket = cluster.startBucket();
        rollouts.installRelease(bucket.chartValues());
        // Each is restored on the other node, which has to download it.
        capture(sources.get(0), Captured.IN_BUCKET, nodes.get(1));
        capture(sources.get(1), Captured.IN_BUCKET, nodes.get(0));

        frozen = onEachNode(node -> node.freeze("frozen"));
        pool = PoolHandle.create(namespace, "pool", poolOfSize(3));
        lease = Reading.of(SandboxHandle.create(namespace, "lease", "from: {pool: pool}"));
        pool.awaitCounts(2, 1, 0);
        // Client-side apply could not store it.
        namespace
                .kubectl("create", "--filename=-")
                .input(SandboxHandle.manifest("large", NodeSandboxes.TICKER + ", env: " + LARGE.json()))
                .output();
        large = new SandboxHandle(namespace, "large");
        large.await("Running");
        running = sources.stream().map(source -> Reading.of(source.sandbox())).toList();
        releasedPods = pods();
    }

    private void capture(Reading source, String storage, NodeSandboxes restorer) {
        String sandbox = source.sandbox().name();
        for (String type : List.of("filesystem", "memory")) {
            String name = String.join("-", sandbox, type, storage.equals(Captured.ON_NODE) ? "on-node" : "in-bucket");
            namespace.exec(sandbox, "sh", "-c", "echo " + name + " > /note");
            SnapshotHandle snapshot =
                    SnapshotHandle.capture(namespace, name, "sandbox: %s, type: %s".formatted(sandbox, type));
            assertThat(snapshot.status().storage()).isEqualTo(storage);
            snapshots.add(new Saved(snapshot, type.equals("memory"), source, restorer));
        }
    }

    @Test
    void nodeWithoutItsOwnRunscGetsTheNewImagesGvisor() {
        assertThat(rollouts.gvisorOn(nodes.get(0).node())).isNotEqualTo(releasedGvisor);
    }

    @Test
    void runningSandboxKeepsItsProcessAndItsClock() {
        for (Reading before : running) {
            awaitReconcile(before.sandbox());
            before.assertRanOn();
        }
    }

    @Test
    void liveChangeOfAReleasedSandboxStallsItUntilItIsUndone() {
        for (Reading before : running) {
            SteeredClock clock = new SteeredClock(namespace, before.sandbox().name());
            clock.ask("rate: 60, advance: 200d");
            assertThat(condition(before.sandbox().await("RestartNeeded"), "Stalled", "message"))
                    .contains("restart it");

            clock.ask("rate: null, advance: null");
            before.assertRanOn();
        }
    }

    @Test
    void frozenSandboxResumesWithoutSeeingThePause() {
        frozen.forEach(Frozen::assertResumesWithoutSeeingThePause);
    }

    @Test
    void stoppedSandboxStartsFromItsSave() {
        for (Reading before : stopped) {
            Guests.ask(namespace, before.sandbox().name(), "Running");
            Reading.of(before.sandbox()).assertSameProcessAs(before);
            delete(before.sandbox());
        }
    }

    @Test
    void leaseKeepsItsMember() {
        awaitReconcile(lease.sandbox());
        lease.assertRanOn();
    }

    @Test
    void poolServesAMemberOfTheReleaseAndRefills() {
        PoolHandle.create(namespace, pool.name(), poolOfSize(4)).awaitCounts(2, 1, 0);

        Reading second = Reading.of(SandboxHandle.create(namespace, "second-lease", "from: {pool: pool}"));

        assertThat(releasedPods)
                .containsKey(second.sandbox().get().at("/status/podName").asText());
        pool.awaitCounts(2, 2, 0);
    }

    @ParameterizedTest
    @FieldSource("snapshots")
    void snapshotRestores(Saved saved) {
        Reading restored = saved.restorer().restore(saved.snapshot());

        assertThat(namespace.exec(restored.sandbox().name(), "cat", "/note"))
                .isEqualTo(saved.snapshot().name());
        if (saved.memory()) {
            restored.assertSameProcessAs(saved.source());
        }
        delete(restored.sandbox());
    }

    @Test
    @Order(AFTER_THE_OTHERS)
    void noPodHasBeenRestartedOrReplaced() {
        assertThat(pods()).containsAllEntriesOf(releasedPods);
    }

    @Test
    @Order(AFTER_THE_OTHERS + 1)
    void sandboxOverTheSizeLimitIsStillPausedCapturedStoppedAndRestored() {
        awaitReconcile(large);
        Guests.pause(namespace, "large");
        Guests.resume(namespace, "large");
        SandboxHandle copy =
                SnapshotHandle.capture(namespace, "large", "sandbox: large").restore("large-copy", "");
        Guests.ask(namespace, "large", "Stopped");
        large.await("Stopped");
        Guests.ask(namespace, "large", "Running");

        for (SandboxHandle sandbox : List.of(large, copy)) {
            sandbox.await("Running");
            assertThat(LARGE.isWholeIn(namespace, sandbox.name())).isTrue();
            delete(sandbox);
        }
    }

    @Test
    @Order(AFTER_THE_OTHERS + 2)
    void afterARollbackPodsOfBothVersionsRunOnAndCanBeDeleted() throws IOException {
        List<Reading> readings = new ArrayList<>(running);
        readings.add(lease);
        for (NodeSandboxes node : nodes) {
            SandboxHandle source = node.run("new").sandbox();
            String name = source.name();
            readings.add(node.restore(SnapshotHandle.capture(namespace, name, "type: memory, sandbox: " + name)));
            readings.add(Reading.of(source));
        }
        List<Frozen> toResume = onEachNode(node -> node.freeze("new-frozen"));
        onEachNode(node -> node.freeze("deleted-frozen"));
        Map<String, String> before = pods();

        rollouts.rollBack();

        // The released agent is ready a moment before it has written its report.
        eventually("the released gVisor")
                .until(() -> rollouts.gvisorOn(nodes.get(0).node()), releasedGvisor::equals);
        readings.forEach(Reading::assertRanOn);
        toResume.forEach(Frozen::assertResumesWithoutSeeingThePause);
        assertThat(pods()).isEqualTo(before);
        assertAllCanBeDeleted();
    }

    /**
     * As a node that joins after the upgrade. The first has no gVisor that gives the release's engine, and fetches it as
     * that of an earlier image. The second rebuilds it from its own, and needs none in the bucket.
     */
    @Test
    @Order(AFTER_THE_OTHERS + 3)
    void nodeThatLacksTheReleasesEngineRestoresItsSnapshotsByDefault() throws IOException {
        rollouts.upgrade(bucket.chartValues());
        for (NodeSandboxes node : nodes) {
            Saved saved = snapshots.stream()
                    .filter(found -> found.memory() && found.restorer().equals(node))
                    .filter(found -> found.snapshot().status().storage().equals(Captured.IN_BUCKET))
                    .findFirst()
                    .orElseThrow();
            cluster.sh(
                    node.node(),
                    "rm -rf /var/lib/sandglass/engines/" + saved.snapshot().engineHex());

            snapshotRestores(saved);

            bucket.objects("").stream().filter(key -> key.contains("/engines/")).forEach(bucket::delete);
        }
    }

    /** These pods have no grace period, so they leave the API whether or not their node can end them. */
    private void assertAllCanBeDeleted() {
        List<Sentry> sentries = pods().keySet().stream()
                .map(pod -> Sentry.of(cluster, namespace, pod))
                .toList();
        assertThat(sentries).isNotEmpty().allMatch(Sentry::isAlive).allMatch(this::isTaskOfContainerd);

        namespace.kubectl("delete", "sandboxpools,sbx", "--all").output();

        eventually("the pods to go").until(() -> pods().isEmpty());
        for (Sentry sentry : sentries) {
            eventually("the end of " + sentry).until(() -> !sentry.isAlive() && !isTaskOfContainerd(sentry));
        }
    }

    private boolean isTaskOfContainerd(Sentry sentry) {
        return cluster.sh(sentry.node(), "ctr --namespace=k8s.io tasks list --quiet")
                .contains(sentry.sandboxId());
    }

    /** An edit that leaves the pod alone shows that the present controller has judged this Sandbox. */
    private void awaitReconcile(SandboxHandle sandbox) {
        namespace
                .kubectl("patch", "sbx", sandbox.name(), "--type=merge", "--patch={\"spec\": {\"ttl\": \"1d\"}}")
                .output();
        sandbox.await("Running");
    }

    private void delete(SandboxHandle sandbox) {
        namespace.kubectl("delete", "sbx", sandbox.name()).output();
        sandbox.awaitNoPod();
    }

    /** By name, all that a restart or a replacement would change. */
    private Map<String, String> pods() {
        return namespace.client().pods().list().getItems().stream()
                .collect(toMap(pod -> pod.getMetadata().getName(), UpgradeIT::identity));
    }

    private static String identity(Pod pod) {
        return pod.getMetadata().getUid()
                + (pod.isMarkedForDeletion() ? " terminating " : " ")
                + pod.getStatus().getContainerStatuses().stream()
                        .map(container -> container.getContainerID() + " restarts=" + container.getRestartCount())
                        .toList();
    }

    private static String poolOfSize(int size) {
        return "size: %d, warm: 2, %s, %s".formatted(size, NodeSandboxes.TICKER, NodeSandboxes.CLOCK);
    }

    private <T> List<T> onEachNode(Function<NodeSandboxes, T> step) {
        return nodes.stream().map(step).toList();
    }

    private void describeCluster() {
        System.out.println(cluster.describe(namespace));
    }
}
