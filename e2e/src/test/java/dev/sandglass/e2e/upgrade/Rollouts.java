package dev.sandglass.e2e.upgrade;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Takes a cluster to the last release, to the working tree and back. Each step ends when no earlier pod is left. */
final class Rollouts {
    private static final String RELEASED_TAG = "released";

    private final TestCluster cluster;
    private final Release released;

    private Rollouts(TestCluster cluster, Release released) {
        this.cluster = cluster;
        this.released = released;
    }

    /** Puts the images of both versions, and of the test programs, on the nodes. */
    static Rollouts prepare(TestCluster cluster, Path scratch) throws IOException {
        Project release = LastRelease.built();
        Path archive = scratch.resolve("released.tar");
        // This is where the release builds its own tool.
        Command.of(Jvm.home().resolve("bin/java"), "-jar", "e2e/target/cluster.jar", "image", archive)
                .in(release.root())
                .output();
        cluster.load(archive);
        // The working tree's image may have the same name, and would take it over.
        for (String node : cluster.nodes()) {
            cluster.sh(node, """
                    ctr="ctr --namespace=k8s.io images"
                    $ctr tag "$($ctr list --quiet | grep /sandglass:)" docker.io/library/sandglass:%s
                    """.formatted(RELEASED_TAG));
        }
        try (Images images = new Images(cluster.project(), cluster.clients().tools())) {
            cluster.load(images.sandglass());
            cluster.load(images.programs());
        }
        return new Rollouts(cluster, new Release(release, cluster.clients()));
    }

    void installRelease(String... values) throws IOException {
        String[] tagged = Stream.concat(Stream.of("image.tag=" + RELEASED_TAG), Stream.of(values))
                .toArray(String[]::new);
        released.apply(tagged);
        awaitRollout();
    }

    void upgrade(String... values) throws IOException {
        cluster.release().apply(values);
        awaitRollout();
    }

    void rollBack() throws IOException {
        cluster.helm("rollback", Release.NAME, "--namespace", Release.NAMESPACE).output();
        awaitRollout();
    }

    /** The version of gVisor that new sandboxes get on a node. */
    String gvisorOn(String node) {
        return SelfTestReport.fromAnnotations(cluster.client()
                        .nodes()
                        .withName(node)
                        .require()
                        .getMetadata()
                        .getAnnotations())
                .map(SelfTestReport::engineVersion)
                .orElseThrow();
    }

    /** A rollout counts as done while the earlier controller is still ending, and may still lead. */
    private void awaitRollout() throws IOException {
        cluster.release().awaitReady();
        eventually("the earlier controller to go")
                .until(() -> cluster.controller().pods().stream().noneMatch(Pod::isMarkedForDeletion));
    }
}
