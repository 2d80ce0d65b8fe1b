package dev.sandglass.e2e.bench;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.client.SnapshotHandle;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.bench.fixtures.Echo;
import dev.sandglass.e2e.bench.fixtures.Footprint;
import dev.sandglass.e2e.bench.fixtures.NodeShell;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Snapshots of much memory and of many files: how long the source stands, and how soon a copy prints. */
@Benchmark
class LargeSnapshotsBench {
    private static final int WARM_UP = 1;
    private static final int FILES = 50_000;
    private static final String MAKE_FILES = """
            mkdir -p $0; cd $0; text=$(head -c 768 /dev/urandom | base64)
            for d in $(seq $(($1 / 500))); do mkdir $d; for f in $(seq 500); do echo "$d $f $text" >$d/$f; done; done""";

    @Test
    void gibibyteOfMemory(TestCluster cluster, TestNamespace namespace, UserShell user, Results results)
            throws Exception {
        try (Sandglass client =
                Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            SandboxHandle source = filled(client, 1024);
            Sentry sentry = Sentry.of(cluster, namespace, source.name());
            String checkpoint =
                    sentry.runsc("checkpoint --leave-running --compression=none --image-path=/var/lib/bare");
            Samples stop = Samples.times("source's stop, 1 GiB of memory");
            Samples bareStop = Samples.times("runsc checkpoint");
            try (Echo echo = new Echo(namespace, source.name())) {
                for (int round = 0; round < WARM_UP + 5; round++) {
                    stop.add(echo.longestSilence(
                            () -> source.snapshot(SnapshotType.MEMORY).close()));
                    bareStop.add(
                            echo.longestSilence(() -> cluster.sh(sentry.node(), checkpoint + "; rm -r /var/lib/bare")));
                }
            }
            results.add(stop.afterWarmUp(WARM_UP), bareStop.afterWarmUp(WARM_UP), Goal.ratioAtMost(1.1));

            SandboxRequest copy = SandboxRequest.fromSnapshot(
                    source.snapshot(SnapshotType.MEMORY).name());
            source.close();
            Samples restore = Samples.times("memory restore of 1 GiB, to first output");
            Samples cold = Samples.times("cold start");
            for (int round = 0; round < WARM_UP + 9; round++) {
                cold.add(toFirstOutput(client, SandboxRequest.fromImage(Images.PROGRAMS)));
                restore.add(toFirstOutput(client, copy));
            }
            results.add(restore.afterWarmUp(WARM_UP), cold.afterWarmUp(WARM_UP), Goal.ratioAtMost(1.2));
        }
    }

    @Test
    void manySmallFiles(TestCluster cluster, TestNamespace namespace, UserShell user, Results results)
            throws Exception {
        try (Sandglass client =
                Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            SandboxHandle source = client.create(SandboxRequest.fromImage(Images.BUSYBOX));
            namespace.exec(source.name(), "sh", "-ec", MAKE_FILES, "/files", Integer.toString(FILES));
            String node = Sentry.of(cluster, namespace, source.name()).node();
            cluster.onNode(node, "sh", "-ec", MAKE_FILES, "/var/lib/bare/files", Integer.toString(FILES))
                    .output();
            Samples stop = Samples.times("source's stop, 50,000 files");
            Samples restore = Samples.times("restore of 50,000 files, to first output");
            Samples pack = Samples.times("tar -c on the node");
            Samples unpack = Samples.times("tar -x on the node");
            try (Echo echo = new Echo(namespace, source.name());
                    NodeShell shell = new NodeShell(cluster, node)) {
                for (int round = 0; round < 3; round++) {
                    String name = "files" + round;
                    stop.add(echo.longestSilence(() -> source.snapshot(SnapshotType.FILESYSTEM, name)));
                    restore.add(toFirstOutput(client, SandboxRequest.fromSnapshot(name)));
                    shell.run("cd /var/lib/bare; mkdir " + name);
                    pack.time(() -> shell.run("tar -cf files.tar files"));
                    unpack.time(() -> shell.run("tar -xf files.tar -C " + name));
                }
                shell.run("cd /; rm -r /var/lib/bare");
            }
            results.add(stop, pack, Goal.ratioAtMost(3));
            results.add(restore, unpack, Goal.ratioAtMost(3));
        }
    }

    @Test
    void tenTimesAsMuch(TestCluster cluster, TestNamespace namespace, UserShell user, Results results)
            throws Exception {
        cluster.upgrade("snapshots.maxSize=12Gi");
        try (Sandglass client = Sandglass.builder()
                .kubeconfig(user.kubeconfig())
                .timeout(Duration.ofMinutes(20))
                .connect()) {
            Growth growth = new Growth(cluster, client, results);
            growth.measure(SnapshotType.FILESYSTEM, 10, "thousand files", thousands -> {
                SandboxHandle source = client.create(SandboxRequest.fromImage(Images.BUSYBOX));
                namespace.exec(source.name(), "sh", "-ec", MAKE_FILES, "/files", Integer.toString(1000 * thousands));
                return source;
            });
            growth.measure(SnapshotType.MEMORY, 1, "GiB", gibibytes -> filled(client, 1 + (gibibytes << 10)));
        }
    }

    private record Growth(TestCluster cluster, Sandglass client, Results results) {
        /** Beyond the time of an empty sandbox, each unit of ten times the usual size may take no longer, but for noise. */
        void measure(SnapshotType type, int usual, String unit, IntFunction<SandboxHandle> sources) throws Exception {
            cluster.agent().restart();
            // The warm-up.
            roundTrip(client, sources.apply(usual), type);
            Duration empty = roundTrip(client, sources.apply(0), type);
            List<Samples> times = new ArrayList<>();
            List<Samples> peaks = new ArrayList<>();
            for (int size : List.of(usual, 10 * usual)) {
                Duration time = roundTrip(client, sources.apply(size), type).minus(empty);
                times.add(Samples.of(
                        "capture and restore, each of %d %s".formatted(size, unit),
                        time.toMillis() / (double) size,
                        "ms"));
                double peak = Footprint.agentsPeakMiB(cluster);
                peaks.add(Samples.of("agent's peak, %d %s".formatted(size, unit), peak, "MiB"));
            }
            results.add(times.get(1), times.get(0), Goal.ratioAtMost(1.3));
            results.add(peaks.get(1), peaks.get(0), Goal.ratioAtMost(1.2));
        }
    }

    private static Duration roundTrip(Sandglass client, SandboxHandle source, SnapshotType type)
            throws InterruptedException {
        long start = System.nanoTime();
        try (SnapshotHandle snapshot = source.snapshot(type)) {
            source.close();
            return Duration.ofNanos(System.nanoTime() - start)
                    .plus(toFirstOutput(client, SandboxRequest.fromSnapshot(snapshot.name())));
        }
    }

    private static SandboxHandle filled(Sandglass client, int mebibytes) {
        SandboxHandle source =
                client.create(SandboxRequest.fromImage(Images.PROGRAMS).command("ticker", Integer.toString(mebibytes)));
        eventually("the guest to fill its memory")
                .until(() -> source.exec("test", "-e", "/tmp/ticker").exitCode() == 0);
        return source;
    }

    private static Duration toFirstOutput(Sandglass client, SandboxRequest request) throws InterruptedException {
        // The node may still be ending the last one, and a round must not keep step with the kubelet's second.
        Thread.sleep(2000 + ThreadLocalRandom.current().nextInt(1000));
        long start = System.nanoTime();
        try (SandboxHandle sandbox = client.open(request)) {
            assertThat(sandbox.exec("echo", "up").stdout()).isEqualTo("up\n");
            return Duration.ofNanos(System.nanoTime() - start);
        }
    }
}
