package dev.sandglass.e2e.gitops;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.nio.file.Path;

/** A user's own Helm chart, for a test's namespace. */
public final class UserChart {
    private final TestCluster cluster;
    private final TestNamespace namespace;
    private final Path folder;

    public UserChart(TestCluster cluster, TestNamespace namespace, Path folder) throws IOException {
        this.cluster = cluster;
        this.namespace = namespace;
        this.folder = folder;
        Disk.write(folder.resolve("Chart.yaml"), "{apiVersion: v2, name: user, version: 1.0.0}");
    }

    public void add(String name, String manifests) throws IOException {
        Disk.write(folder.resolve("templates/" + name + ".yaml"), manifests);
    }

    public Command install() {
        return cluster.helm("upgrade", "--install", "user", folder.toString(), "--namespace", namespace.name());
    }

    /**
     * Proves that Helm's wait fails with these words. Some releases of Helm 4 wait out their time even for a resource
     * that has failed, so that time is short, and a machine that is too slow for it gets further tries.
     */
    public void assertWaitFails(String... words) {
        eventually("Helm to name what is not ready").untilAsserted(() -> {
            Result result = install().with("--wait", "--timeout=5s").run();
            assertThat(result.succeeded()).isFalse();
            assertThat(result.stderr()).contains(words);
        });
    }
}
