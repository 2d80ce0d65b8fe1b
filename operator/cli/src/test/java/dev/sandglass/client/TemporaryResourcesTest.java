package dev.sandglass.client;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.cli.FakeCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the client sends for a sandbox and a snapshot that are ready at once. */
class TemporaryResourcesTest {
    private static final String SANDBOX = "sandboxes/box";
    private static final String SNAPSHOT = "sandboxsnapshots/base";

    private final FakeCluster cluster;
    private final Sandglass client;
    private final SnapshotHandle snapshot;

    TemporaryResourcesTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
        for (String path : List.of("sandboxes", SANDBOX)) {
            cluster.answer(RESOURCES + path, ready("name: box, uid: one"));
        }
        for (String path : List.of("sandboxsnapshots", SNAPSHOT)) {
            cluster.answer(RESOURCES + path, ready("name: base, uid: two"));
        }
        client = Sandglass.builder()
                .kubeconfig(cluster.kubeconfig())
                .abandonAfter(Duration.ofSeconds(1))
                .connect();
        snapshot = client.create(SandboxRequest.fromImage("busybox")).snapshot(SnapshotType.FILESYSTEM);
    }

    @AfterEach
    void close() {
        try (cluster) {
            client.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {SANDBOX, SNAPSHOT})
    void eachRenewalHasANewValueAndLeavesTheSpecAlone(String path) {
        List<JsonNode> renewals = awaitMorePatches(path, 2);

        assertThat(sent("POST", path.replaceFirst("/.*", "")))
                .extracting(created -> created.at("/spec/ttl").asText())
                .containsExactly("1s");
        assertThat(renewals)
                .allMatch(patch -> patch.path("spec").isEmpty())
                .extracting(patch -> patch.at("/metadata/annotations")
                        .path(Names.RENEWAL_ANNOTATION)
                        .asText())
                .doesNotContain("")
                .doesNotHaveDuplicates();
    }

    @Test
    void renewalsGoOnAfterAFailure() {
        cluster.refuse(RESOURCES + SANDBOX, 403, "not now");

        assertThat(awaitMorePatches(SANDBOX, 3)).hasSizeGreaterThanOrEqualTo(3);

        cluster.answer(RESOURCES + SANDBOX, "{}");
    }

    @Test
    void keptSnapshotLosesItsTtlAndIsNeitherRenewedNorDeleted() {
        Thread.currentThread().interrupt();
        snapshot.keep();
        assertThat(Thread.interrupted()).isTrue();
        awaitMorePatches(SANDBOX, 2);
        List<JsonNode> patches = sent("PATCH", SNAPSHOT);

        awaitMorePatches(SANDBOX, 3);
        snapshot.close();
        client.close();

        assertThat(patches).extracting(patch -> patch.path("spec")).containsOnlyOnce(yaml("ttl: null"));
        assertThat(sent("PATCH", SNAPSHOT)).isEqualTo(patches);
        assertThat(sent("DELETE", SNAPSHOT)).isEmpty();
        assertThat(sent("DELETE", SANDBOX)).hasSize(1);
    }

    @Test
    void snapshotThatCouldNotBeKeptIsStillRenewedAndDeleted() {
        cluster.refuse(RESOURCES + SNAPSHOT, 403, "not now");
        assertKeepFails("Forbidden");
        cluster.answer(RESOURCES + SNAPSHOT, ready("name: base, uid: two"));

        awaitMorePatches(SNAPSHOT, 2);
        client.close();

        assertThat(sent("DELETE", SNAPSHOT)).hasSize(1);
    }

    @Test
    void snapshotThatHasExpiredCannotBeKept() {
        cluster.answer(RESOURCES + SNAPSHOT, ready("name: base, uid: two, deletionTimestamp: '2026-01-01T00:00:00Z'"));
        assertKeepFails("NotFound");

        cluster.refuseAsMissing(RESOURCES + SNAPSHOT);
        awaitMorePatches(SANDBOX, 3);
        assertKeepFails("NotFound");
    }

    private void assertKeepFails(String reason) {
        assertThatThrownBy(snapshot::keep)
                .isInstanceOfSatisfying(
                        SandglassException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }

    private List<JsonNode> awaitMorePatches(String path, int more) {
        int wanted = sent("PATCH", path).size() + more;
        return await().dontCatchUncaughtExceptions()
                .atMost(Duration.ofMinutes(3))
                .until(() -> sent("PATCH", path), all -> all.size() >= wanted);
    }

    private List<JsonNode> sent(String method, String path) {
        return cluster.requests().stream()
                .filter(request ->
                        request.method().equals(method) && request.path().equals(RESOURCES + path))
                .map(request -> yaml(request.body()))
                .toList();
    }

    private static String ready(String metadata) {
        return """
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {%s}
                status: {phase: Running, observedGeneration: 0, conditions: [{type: Ready, status: "True"}]}
                """.formatted(metadata);
    }
}
