package dev.sandglass.e2e.bench;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.bench.fixtures.Echo;
import dev.sandglass.e2e.bench.fixtures.Footprint;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a capture costs in the agent's memory and the guest's pause. */
@Benchmark
class SnapshotsBench {
    private static final int WARM_UP = 2;
    private static final int ROUNDS = WARM_UP + 9;

    private static String guest(int mebibytes) {
        return "image: '%s', command: [ticker, '%d']".formatted(Images.PROGRAMS, mebibytes);
    }

    private static String on(String node) {
        return ", nodeSelector: {kubernetes.io/hostname: " + node + "}";
    }

    private static void start(TestNamespace namespace, String name, String spec) {
        namespace.client().resource(SandboxHandle.manifest(name, spec)).create();
        Guests.awaitPhase(namespace, name, Phase.RUNNING);
    }

    private static void remove(TestNamespace namespace, String... names) {
        namespace
                .kubectl("delete", "sbx", "--cascade=foreground")
                .withAll(List.of(names))
                .output();
    }

    private static void awaitFilled(TestNamespace namespace, String name) {
        eventually("the guest to fill its memory")
                .until(() ->
                        namespace.tryExec(name, "test", "-e", "/tmp/ticker").succeeded());
    }

    /** Through a bucket, so that the data passes through both agents. */
    @Test
    void agentMemory(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        try (TestBucket bucket = cluster.startBucket()) {
            cluster.upgrade(bucket.chartValues());
            cluster.agent().start();
            double small = peakAfterSnapshots(cluster, namespace, 100);
            double large = peakAfterSnapshots(cluster, namespace, 1000);
            results.add(
                    Samples.of("agent's peak, 1000 MiB snapshots", large, "MiB"),
                    Samples.of("100 MiB", small, "MiB"),
                    Goal.ratioAtMost(1.2));
        }
    }

    private static double peakAfterSnapshots(TestCluster cluster, TestNamespace namespace, int mebibytes) {
        cluster.agent().restart();
        start(namespace, "source", guest(mebibytes) + on(cluster.nodes().get(0)));
        awaitFilled(namespace, "source");
        for (String type : List.of("memory", "filesystem")) {
            if (type.equals("filesystem")) {
                change(namespace, "source", mebibytes);
            }
            SnapshotHandle snapshot =
                    SnapshotHandle.capture(namespace, type + mebibytes, "sandbox: source, type: " + type);
            start(
                    namespace,
                    "copy",
                    "from: {snapshot: %s}".formatted(snapshot.name())
                            + on(cluster.nodes().get(cluster.nodes().size() - 1)));
            remove(namespace, "copy");
            snapshot.delete();
        }
        remove(namespace, "source");
        return Footprint.agentsPeakMiB(cluster);
    }

    private static void change(TestNamespace namespace, String sandbox, int mebibytes) {
        namespace.exec(
                sandbox,
                "sh",
                "-ec",
                "dd if=/dev/urandom of=/piece bs=1M count=1; for i in $(seq %d); do cat /piece; done >/changed; rm /piece"
                        .formatted(mebibytes));
    }

    @Test
    void capturePause(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        try (Images images = new Images(cluster.project(), Tools.ofUser())) {
            cluster.load(images.large());
        }
        Samples base = pauses(namespace, Images.BUSYBOX, 1, "2 MiB image, 1 MiB changed");
        results.add(pauses(namespace, Images.LARGE, 1, "capture's pause, 200 MiB image"), base, Goal.ratioAtMost(1.5));
        results.add(pauses(namespace, Images.BUSYBOX, 200, "capture's pause, 200 MiB changed"), base, null);
    }

    /** The longest that the guest takes to echo a line while it is captured. */
    private static Samples pauses(TestNamespace namespace, String image, int mebibytes, String what) throws Exception {
        start(namespace, "source", "image: '" + image + "'");
        change(namespace, "source", mebibytes);
        Samples pauses = Samples.times(what);
        try (Echo echo = new Echo(namespace, "source")) {
            for (int round = 0; round < ROUNDS; round++) {
                pauses.add(echo.longestSilence(() -> SnapshotHandle.capture(namespace, "files", "sandbox: source")
                        .delete()));
            }
        }
        remove(namespace, "source");
        return pauses.afterWarmUp(WARM_UP);
    }
}
