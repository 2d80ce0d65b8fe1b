package dev.sandglass.e2e.python;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the pytest files of e2e/src/test/python on the installed wheel. */
@EndToEnd
@Lengthy
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PythonClientIT {
    private static final int SLOW_MINUTES = 30;

    private final InstalledClient client;
    private final Path tests;

    PythonClientIT(@TempDir Path folder, TestCluster cluster) throws IOException {
        client = InstalledClient.in(folder, cluster);
        tests = cluster.project().resolve("e2e/src/test/python");
    }

    @ParameterizedTest
    @ValueSource(strings = {"test_commands.py", "test_files.py", "test_sandboxes.py", "test_pools.py"})
    void quickTestsPass(String file, UserShell user) {
        assertPass(file, "not slow", user);
    }

    @Slow
    @Timeout(value = SLOW_MINUTES, unit = TimeUnit.MINUTES)
    @ParameterizedTest
    @ValueSource(strings = {"test_commands.py", "test_files.py", "test_sandboxes.py", "test_pools.py"})
    void slowTestsPass(String file, UserShell user) {
        assertPass(file, "slow", user);
    }

    private void assertPass(String file, String marks, UserShell user) {
        String report = client.python(user, "-m", "pytest", "--quiet", "--exitfirst", "--tb=short", "-m", marks)
                .with("-p", "no:cacheprovider", "--basetemp=pytest", "-rP", "--durations=5", tests.resolve(file))
                .timeout(Duration.ofMinutes(SLOW_MINUTES))
                .output();

        System.out.println(report);
        assertThat(report).contains(" passed").doesNotContain(" skipped");
    }
}
