package dev.sandglass.cli;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.cli.FakeCluster.Outcome;
import dev.sandglass.cli.FakeCluster.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What fork sends to a cluster in which everything is ready at once. */
class ForkVerbTest {
    private static final String FORK = "fork box --count 2 --name copy";
    private static final List<String> EVERYTHING =
            List.of("sandboxes/copy-1", "sandboxes/copy-2", "sandboxsnapshots/capture");

    @AutoClose
    private final FakeCluster cluster;

    ForkVerbTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
        for (String name : List.of("box", "copy-1", "copy-2")) {
            cluster.answer(RESOURCES + "sandboxes/" + name, request -> ready(name));
        }
        cluster.answer(RESOURCES + "sandboxes", request -> ready(nameIn(request)));
        cluster.answer(RESOURCES + "sandboxsnapshots", request -> ready("capture"));
        cluster.answer(RESOURCES + "sandboxsnapshots/capture", request -> ready("capture"));
    }

    @Test
    void forksShareOneCaptureAndExpireUntilAllAreReady() {
        Outcome outcome = cluster.run(FORK + " --clock-rate 60 --ttl 2h -o name");

        assertThat(outcome).isEqualTo(new Outcome(0, "sandbox/copy-1\nsandbox/copy-2\n", ""));
        JsonNode fork = yaml("{from: {snapshot: capture}, clock: {rate: 60}, onPodLost: Fail,"
                + " startTimeout: 15m, ttl: 10m, deleteAfterFinished: 10m}");
        assertThat(specs("POST")).containsExactly(yaml("{sandbox: box, type: memory, ttl: 10m}"), fork, fork);
        assertThat(specs("PATCH"))
                .hasSize(2)
                .containsOnly(yaml("{startTimeout: null, ttl: 2h, deleteAfterFinished: 2h}"));
        assertThat(deleted()).containsExactly("sandboxsnapshots/capture");
    }

    /** Other projects have a kind named Sandbox too, and discovery could choose theirs. */
    @Test
    void everyRequestNamesTheGroup() {
        cluster.run(FORK);

        assertThat(cluster.requests()).extracting(Request::method).contains("GET", "POST", "PATCH", "DELETE");
        assertThat(cluster.requests())
                .extracting(Request::path)
                .allMatch(path -> path.startsWith("/apis/sandglass.dev/"));
    }

    @Test
    void forkThatStallsTakesTheOthersAlong() {
        ObjectNode stalled = ready("copy-2");
        stalled.withObjectProperty("status").set("conditions", yaml("""
                - {type: Ready, status: "False", reason: RestoreFailed, message: No room}
                - {type: Stalled, status: "True"}
                """));
        // It has been ready, but no longer is by the time of its turn.
        cluster.answer(RESOURCES + "sandboxes/copy-2", request -> stalled);

        assertThat(cluster.run(FORK))
                .isEqualTo(new Outcome(1, "", "sandglass: sandbox copy-2: No room (RestoreFailed)\n"));
        assertThat(deleted()).isEqualTo(EVERYTHING);
    }

    @Test
    void forkThatCannotBeKeptTakesTheOthersAlong() {
        cluster.refuse(RESOURCES + "sandboxes/copy-2", 403, "not now");

        assertThat(cluster.run(FORK).exitCode()).isEqualTo(1);
        assertThat(deleted()).containsAll(EVERYTHING);
    }

    private List<JsonNode> specs(String method) {
        return cluster.requests().stream()
                .filter(request -> request.method().equals(method))
                .map(request -> yaml(request.body()).get("spec"))
                .toList();
    }

    private List<String> deleted() {
        return cluster.requests().stream()
                .filter(request -> request.method().equals("DELETE"))
                .map(request -> request.path().substring(RESOURCES.length()))
                .toList();
    }

    private static String nameIn(Request request) {
        return yaml(request.body()).at("/metadata/name").asText();
    }

    private static ObjectNode ready(String name) {
        return (ObjectNode) yaml("""
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {name: %1$s, uid: %1$s}
                status: {phase: Running, observedGeneration: 0, conditions: [{type: Ready, status: "True"}]}
                """.formatted(name));
    }
}
