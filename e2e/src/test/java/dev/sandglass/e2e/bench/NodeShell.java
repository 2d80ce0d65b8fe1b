package dev.sandglass.e2e.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.TestCluster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;

/** A shell that stays open on a node, so that a baseline's time holds none of the way there. */
final class NodeShell implements AutoCloseable {
    private final Process process;
    private final Writer commands;
    private final BufferedReader answers;

    NodeShell(TestCluster cluster, String node) {
        process = cluster.onNode(node, "sh").start();
        commands = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** Runs a line that must succeed. */
    void run(String line) throws IOException {
        commands.write("{ " + line + "; } </dev/null >/dev/null 2>&1; echo $?\n");
        commands.flush();
        assertThat(answers.readLine()).as("the exit code of %s", line).isEqualTo("0");
    }

    @Override
    public void close() throws IOException {
        try (answers) {
            commands.close();
        } finally {
            process.destroy();
        }
    }
}
