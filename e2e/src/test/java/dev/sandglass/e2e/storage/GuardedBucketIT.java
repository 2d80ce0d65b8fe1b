package dev.sandglass.e2e.storage;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.on;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart's ways into a bucket, with the image's runtime, the kubelet's files and the API server's tokens. */
@Disruptive
@Lengthy
class GuardedBucketIT {
    private final TestCluster cluster;
    private final TestNamespace namespace;

    GuardedBucketIT(TestCluster cluster, TestNamespace namespace) {
        this.cluster = cluster;
        this.namespace = namespace;
    }

    @Test
    void roleWritesThroughAProxyAndAMendedKeyRestores(@TempDir Path folder) throws IOException {
        List<String> nodes = cluster.nodes();
        try (TestBucket bucket = cluster.startBucket()) {
            SandboxHandle.create(namespace, "source", SandboxHandle.BUSYBOX + ", " + on(nodes.get(0)))
                    .await("Running");
            namespace.exec("source", "sh", "-c", "echo kept >/note");
            SnapshotHandle snapshot = captureAsRole(bucket, folder);

            createKey("nobody");
            cluster.upgrade(Stream.concat(
                            Stream.of(bucket.chartValues()), Stream.of("snapshots.bucket.credentialsSecret=changing"))
                    .toArray(String[]::new));
            cluster.agent().start();
            SandboxHandle copy = snapshot.restore("copy", on(nodes.get(nodes.size() - 1)));
            assertThat(SnapshotHandle.create(namespace, "refused", "sandbox: source")
                            .await("CaptureFailed"))
                    .contains("403 InvalidAccessKeyId: ");
            eventually("the restore's status to name the refusal")
                    .untilAsserted(
                            () -> assertThat(SandboxHandle.condition(copy.get().path("status"), "Ready", "message"))
                                    .contains("403 InvalidAccessKeyId: "));

            createKey(TestBucket.CREDENTIALS.get("AWS_ACCESS_KEY_ID"));

            copy.await("Running");
            assertThat(namespace.exec("copy", "cat", "/note")).isEqualTo("kept");
        }
    }

    private SnapshotHandle captureAsRole(TestBucket bucket, Path folder) throws IOException {
        var guarded = GuardedBucket.of(
                bucket,
                folder,
                cluster.kubectl("get", "--raw", "/openid/v1/jwks").output());
        Process proxy = bucket.beside()
                .withAll(Jvm.launch(TestProxy.class))
                .with(bucket.address(), 0, guarded.endpoint())
                .start();
        try {
            create("configmap", "bucket-ca", "--from-file=ca.crt=" + guarded.ca());
            create(
                    "secret",
                    "generic",
                    "proxy",
                    "--from-literal=username=" + TestProxy.USER,
                    "--from-literal=password=" + TestProxy.PASSWORD);
            // Nothing listens there in an agent's pod, so only the proxy leads to the server.
            String endpoint = "https://127.0.0.1:" + bucket.sparePort();
            cluster.upgrade(Stream.of(
                            "name=" + TestBucket.NAME,
                            "endpoint=" + endpoint,
                            "webIdentity.roleArn=" + GuardedBucket.WRITER,
                            "webIdentity.stsEndpoint=" + endpoint,
                            "caConfigMap=bucket-ca",
                            "proxy.url=" + proxy.inputReader().readLine(),
                            "proxy.credentialsSecret=proxy")
                    .map(value -> "snapshots.bucket." + value)
                    .toArray(String[]::new));
            cluster.agent().start();
            return SnapshotHandle.capture(namespace, "note", "sandbox: source");
        } finally {
            proxy.destroy();
        }
    }

    private void createKey(String id) {
        create(
                "secret",
                "generic",
                "changing",
                "--from-literal=AWS_ACCESS_KEY_ID=" + id,
                "--from-literal=AWS_SECRET_ACCESS_KEY=" + TestBucket.CREDENTIALS.get("AWS_SECRET_ACCESS_KEY"));
    }

    private void create(String... words) {
        String manifest = cluster.kubectl("create", "--dry-run=client", "--output=yaml")
                .withAll(List.of(words))
                .output();
        cluster.kubectl("apply", "--namespace", Release.NAMESPACE, "--filename=-")
                .input(manifest)
                .output();
    }
}
