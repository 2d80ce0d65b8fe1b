package dev.sandglass.cli;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.cli.FakeCluster.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputTest {
    private static final String BOX = """
            {metadata: {name: box, creationTimestamp: "2026-01-01T00:00:00Z", managedFields: [{manager: kubectl}]},
             spec: {image: a, command: ["no", "1e3", "010", "a: b"]},
             status: {phase: Paused, clock: {frozenAt: "2000-01-01T00:00:00Z"}}}
            """;

    private final FakeCluster cluster;

    OutputTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
        cluster.answer(RESOURCES + "sandboxes/box", BOX);
        cluster.answer(RESOURCES + "sandboxes", "items: [" + BOX.replace("\n", "") + "]");
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({"info box, ''", "list sandboxes, /items/0"})
    void yamlSaysWhatJsonSays(String words, String pointer) {
        String printed = cluster.run(words + " -o yaml").stdout();

        JsonNode read = yaml(printed.replaceFirst("^---\n", ""));
        assertThat(printed).contains("metadata:\n").doesNotContain("managedFields");
        assertThat(read).isEqualTo(yaml(cluster.run(words + " -o json").stdout()));
        assertThat(read.at(pointer + "/spec")).isEqualTo(yaml(BOX).get("spec"));
        assertThat(read.at(pointer + "/status/guestTime").asText()).isEqualTo("2000-01-01T00:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"info box -o json, 1", "list sandboxes, 1", "completion, 1", "--version, 1", "run --help, 125"})
    void lostOutputIsAFailure(String words, int exitCode) {
        Outcome outcome = cluster.run(words, failing("No space left on device"));

        assertThat(outcome.stderr()).startsWith("sandglass: cannot write the output: No space left on device");
        assertThat(outcome.exitCode()).isEqualTo(exitCode);
    }

    @Test
    void closedPipeEndsQuietly() {
        assertThat(cluster.run("list sandboxes", failing("Broken pipe"))).isEqualTo(new Outcome(141, "", ""));
    }

    private static OutputStream failing(String cause) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw new IOException(cause);
            }
        };
    }
}
