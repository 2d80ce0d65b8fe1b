package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.host.Result;
import dev.sandglass.e2e.image.Images;
import dev.sandglass.e2e.local.Stack;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import dev.sandglass.e2e.tools.Tools;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A Sandbox of the image with real software. */
record Workbench(SandboxHandle sandbox) {
    static final String IMAGE = "image: '" + Images.WORKBENCH + "'";
    static final String START_POSTGRES = "service postgresql start </dev/null >/dev/null 2>&1";

    static void load(TestCluster cluster) throws IOException {
        try (Images images = new Images(cluster.project(), Tools.ofUser())) {
            cluster.load(images.workbench());
        }
    }

    static Workbench start(TestNamespace namespace, String name, String fields) {
        return whenRunning(SandboxHandle.create(namespace, name, IMAGE + ", " + fields));
    }

    static Workbench whenRunning(SandboxHandle sandbox) {
        sandbox.await("Running");
        return new Workbench(sandbox);
    }

    String sh(String script) {
        return sandbox.namespace().exec(sandbox.name(), "sh", "-ec", script);
    }

    String sql(String statement) {
        return sandbox.namespace()
                .exec(sandbox.name(), "runuser", "-u", "postgres", "--", "psql", "-Atqc", statement);
    }
}
