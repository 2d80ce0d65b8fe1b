package dev.sandglass.cli;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.cli.FakeCluster.Outcome;
import dev.sandglass.cli.FakeCluster.Request;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeleteVerbTest {
    private final FakeCluster cluster;

    DeleteVerbTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
        cluster.answer(RESOURCES + "sandboxsnapshots/base", """
                metadata: {name: base, finalizers: [sandglass.dev/in-use], deletionTimestamp: "2026-01-01T00:00:00Z"}
                status: {conditions: [{type: Ready, status: "True"}]}
                """);
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void snapshotThatAPoolNamesEndsTheWaitAtOnce() {
        cluster.answer(RESOURCES + "sandboxpools", """
                items:
                  - {metadata: {name: shells}, spec: {from: {snapshot: base}}}
                  - {metadata: {name: unrelated}, spec: {from: {snapshot: other}}}
                  - {metadata: {name: going, deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {from: {snapshot: base}}}
                """);

        Outcome outcome = cluster.run("delete snapshot/base");

        assertThat(outcome.stderr()).contains("snapshot base is marked for deletion", "the source of pool shells;");
        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(cluster.requests()).extracting(Request::method).containsExactly("GET", "DELETE", "GET");
    }

    @Test
    void missingNameFailsUnlessItIsIgnored() {
        cluster.refuseAsMissing(RESOURCES + "sandboxes/box");

        Outcome outcome = cluster.run("delete box box");

        assertThat(outcome.stderr()).contains("there is no sandbox box").hasLineCount(1);
        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(cluster.run("delete box --ignore-not-found")).isEqualTo(new Outcome(0, "", ""));
    }
}
