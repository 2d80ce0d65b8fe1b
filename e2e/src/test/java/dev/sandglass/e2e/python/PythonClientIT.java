package dev.sandglass.e2e.python;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the pytest files of e2e/src/test/python on the installed wheel. */
@EndToEnd
@Lengthy
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PythonClientIT {
    private final InstalledClient client;

    PythonClientIT(@TempDir Path folder, TestCluster cluster) throws IOException {
        client = InstalledClient.in(folder, cluster);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"test_commands.py", "test_files.py", "test_sandboxes.py", "test_pools.py", "test_sessions.py"})
    void quickTestsPass(String file, UserShell user) {
        client.assertPasses(file, "not slow", user);
    }

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"test_commands.py", "test_files.py", "test_sandboxes.py"})
    void slowTestsPass(String file, UserShell user) {
        client.assertPasses(file, "slow", user);
    }
}
