package dev.sandglass.devtool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestCountsTest {
    private static final String PASSED = "<testcase/>";
    private static final String SKIPPED = "<testcase><skipped/></testcase>";

    @TempDir
    Path root;

    @BeforeEach
    void unitTestsPassed() throws IOException {
        write("operator/api/target/surefire-reports", PASSED + PASSED);
        write("devtool/target/surefire-reports", PASSED);
        write("e2e/target/surefire-reports", PASSED);
    }

    @Test
    void countsOfAllModulesAreAddedUp() throws IOException {
        write("e2e/target/failsafe-reports", PASSED + SKIPPED);

        assertThat(report().lines())
                .containsExactly(
                        "Unit tests:       4 passed, 0 failed, 0 skipped",
                        "End-to-end tests: 1 passed, 0 failed, 1 skipped");
    }

    @Test
    void aRunWithoutEndToEndTestsFails() throws IOException {
        assertThatThrownBy(this::report).hasMessageStartingWith("no end-to-end test ran");

        write("e2e/target/failsafe-reports", SKIPPED);
        assertThatThrownBy(this::report).hasMessageStartingWith("no end-to-end test ran");
    }

    @Test
    void aFailureThatMavenWasToldToIgnoreStillFails() throws IOException {
        write("e2e/target/failsafe-reports", PASSED + "<testcase><error/></testcase>");

        assertThatThrownBy(this::report).hasMessageStartingWith("tests failed");
    }

    private void write(String folder, String cases) throws IOException {
        Disk.write(root.resolve(folder).resolve("TEST-a.xml"), "<testsuite>" + cases + "</testsuite>");
    }

    private String report() throws IOException {
        var out = new ByteArrayOutputStream();
        TestCounts.report(new Project(root), new PrintStream(out, true, UTF_8));
        return out.toString(UTF_8);
    }
}
