package dev.sandglass.e2e.python;

import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** 200 tasks on 20 sandboxes at once. They take the whole machine. */
@Disruptive
@Slow
class PythonBatchIT {
    @Test
    @Timeout(value = InstalledClient.LONGEST_MINUTES, unit = TimeUnit.MINUTES)
    void largeBatchesLeaveNothingHoweverTheyEnd(@TempDir Path folder, TestCluster cluster, UserShell user)
            throws IOException {
        InstalledClient.in(folder, cluster).assertPasses("test_pools.py", "slow", user);
    }
}
