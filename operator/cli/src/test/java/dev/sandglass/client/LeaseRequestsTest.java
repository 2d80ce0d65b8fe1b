package dev.sandglass.client;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.cli.FakeCluster;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the client sends for a lease, whose answer comes by a watch. */
@Timeout(120)
class LeaseRequestsTest {
    private static final String METADATA = "metadata: {name: box, uid: one, generation: 1, resourceVersion: '7'}";

    private final FakeCluster cluster;
    private final Sandglass client;

    LeaseRequestsTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
        cluster.answer(RESOURCES + "sandboxes/box", "{}");
        client = Sandglass.builder().kubeconfig(cluster.kubeconfig()).connect();
    }

    @AfterEach
    void close() {
        try (cluster) {
            client.close();
        }
    }

    @Test
    void eachOfManyLeasesTakesAWriteAWatchAndADeletion() {
        answerWith("MODIFIED", "True", "Running");

        for (int i = 0; i < 50; i++) {
            cluster.requests().clear();
            client.lease("pool").close();

            assertThat(cluster.requests())
                    .extracting(FakeCluster.Request::method)
                    .containsExactly("POST", "GET", "DELETE");
            assertThat(cluster.requests().get(1).query())
                    .contains("watch=true", "metadata.name=box", "resourceVersion=7");
        }
    }

    @Test
    void leaseOfAMistypedPoolFailsAndIsDeleted() {
        answerWith("MODIFIED", "False", "WaitingForPool");
        cluster.refuseAsMissing(RESOURCES + "sandboxpools/pol");

        assertThatThrownBy(() -> client.lease("pol")).hasMessageContaining("there is no pool pol");

        assertThat(cluster.requests())
                .last()
                .extracting(FakeCluster.Request::method)
                .isEqualTo("DELETE");
    }

    @Test
    void deletionEndsTheWait() {
        answerWith("DELETED", "True", "Running");

        assertThatThrownBy(() -> client.lease("pool")).hasMessage("sandbox box has been deleted");
    }

    @Test
    void refusedWatchIsExplained() {
        cluster.answer(
                RESOURCES + "sandboxes",
                request -> yaml(
                        request.method().equals("POST")
                                ? METADATA
                                : "{apiVersion: v1, kind: Status, code: 403, message: you cannot watch}"));

        assertThatThrownBy(() -> client.lease("pool")).hasMessageContaining("you cannot watch");
    }

    private void answerWith(String event, String ready, String reason) {
        String answer = """
                type: %s
                object:
                  %s
                  spec: {from: {pool: pol}}
                  status: {observedGeneration: 1, conditions: [{type: Ready, status: "%s", reason: %s}]}
                """.formatted(event, METADATA, ready, reason);
        cluster.answer(RESOURCES + "sandboxes", request -> yaml(request.method().equals("POST") ? METADATA : answer));
    }
}
