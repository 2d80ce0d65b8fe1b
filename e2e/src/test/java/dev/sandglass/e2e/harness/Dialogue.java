package dev.sandglass.e2e.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.sandglass.devtool.host.Command;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** A program in a pod that stays open, and speaks a line at a time. */
public final class Dialogue implements AutoCloseable {
    private final Process process;
    private final Writer questions;
    private final BufferedReader answers;

    /** Runs it in the container {@code main}. */
    public Dialogue(TestNamespace namespace, String pod, String... command) {
        this(namespace.kubectl("exec", "--stdin", pod, "--container=main", "--").withAll(List.of(command)));
    }

    public Dialogue(Command exec) {
        process = exec.start();
        questions = process.outputWriter(US_ASCII);
        answers = process.inputReader(US_ASCII);
    }

    public String ask(String line) throws IOException {
        questions.write(line + "\n");
        questions.flush();
        return next();
    }

    /** Waits for the program's next line. */
    public String next() {
        String line = assertTimeoutPreemptively(Eventually.PATIENCE, answers::readLine, "the program said nothing");
        assertThat(line).as("the program's next line").isNotNull();
        return line;
    }

    @Override
    public void close() throws IOException {
        try (questions;
                answers) {
            process.destroy();
        }
    }
}
