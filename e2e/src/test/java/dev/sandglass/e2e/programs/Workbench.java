package dev.sandglass.e2e.programs;

import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;

/** A Sandbox of the image with real software. */
record Workbench(SandboxHandle sandbox) {
    static final String IMAGE = "image: '" + Images.WORKBENCH + "'";
    static final String START_POSTGRES = "service postgresql start </dev/null >/dev/null 2>&1";
    static final String START_REDIS =
            "redis-server --daemonize yes >/dev/null; until redis-cli ping; do sleep 0.1; done";

    static void load(TestCluster cluster) throws IOException {
        try (Images images = new Images(cluster.project(), Tools.ofUser())) {
            cluster.load(images.workbench(Images.WORKBENCH));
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
        return sandbox.namespace().exec(sandbox.name(), "runuser", "-u", "postgres", "--", "psql", "-Atqc", statement);
    }
}
