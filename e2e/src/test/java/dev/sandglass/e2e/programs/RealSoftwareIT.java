package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.network.ForwardedPort;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Software as Debian ships it, with its stock settings. */
@EndToEnd
@Slow
@Lengthy
class RealSoftwareIT {
    private static final String LIMITED = "resources: {limits: {memory: 256Mi, cpu: 500m}, requests: {cpu: 10m}}";
    private static final String FETCH =
            "python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).%s)' http://127.0.0.1:%d";

    @BeforeAll
    static void loadImage(TestCluster cluster) throws IOException {
        Workbench.load(cluster);
    }

    @Test
    void nodeAndTheJvmSizeThemselvesToTheLimits(TestNamespace namespace) {
        SandboxHandle jvm = SandboxHandle.create(namespace, "jvm", "image: '" + Images.JVM + "', " + LIMITED);
        Workbench bench = Workbench.start(namespace, "node", LIMITED);
        jvm.await("Running");

        assertThat(Long.parseLong(bench.sh("node -p 'v8.getHeapStatistics().heap_size_limit / 2**20 | 0'")))
                .isLessThanOrEqualTo(320);
        assertThat(namespace.exec("jvm", "java", "-Xlog:gc+init", "-version")).contains("Memory: 256M", "1 available");
    }

    @Test
    void nginxAnswersAForwardedPortWithTheGuestsDate(TestNamespace namespace) throws Exception {
        Workbench.start(namespace, "web", "ports: [{port: 80}], clock: {start: '2031-06-01T00:00:00Z'}")
                .sh("nginx");

        try (ForwardedPort port = new ForwardedPort(namespace, "service/web", 80)) {
            assertThat(port.get("/").headers().firstValue("Server").orElseThrow())
                    .startsWith("nginx");
            assertThat(port.date()).startsWith("Sun, 01 Jun 2031 00:");
        }
    }

    @Test
    void sudoMakesAUserRoot(TestNamespace namespace) {
        Workbench bench = Workbench.start(namespace, "dev", "");
        bench.sh("useradd dev; echo 'dev ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/dev");

        assertThat(bench.sh("setpriv --reuid dev --regid dev --init-groups sudo -n id -u"))
                .isEqualTo("0");
    }

    @Test
    void pythonThatOutgrowsTheLimitDiesAlone(TestNamespace namespace) {
        Workbench bench = Workbench.start(namespace, "dev", LIMITED);
        bench.sh("redis-server --daemonize yes >/dev/null; until redis-cli set kept work; do sleep 0.1; done");

        Result greedy = namespace.tryExec(
                "dev", "python3", "-c", "import time\nx = []\nwhile 1: x.append(b'x' * 2**20); time.sleep(0.02)");

        assertThat(greedy.exitCode()).isEqualTo(137);
        assertThat(bench.sh("redis-cli get kept")).isEqualTo("work");
    }

    @Test
    void serversGoOnInARestoreAtAnotherDate(TestNamespace namespace) {
        Workbench source = Workbench.start(namespace, "source", "clock: {start: '2030-01-01T00:00:00Z'}");
        source.sh(Workbench.START_POSTGRES);
        source.sql("create table answers as select 42 as n");
        source.sh("""
                exec </dev/null >/dev/null 2>&1
                echo '* * * * * root date -u +\\%Y >>/ticks' >/etc/cron.d/ticks
                cron; nginx; redis-server --daemonize yes
                node -e 'http.createServer((_, out) => out.end(new Date().toISOString())).listen(3000)' &
                until redis-cli set kept work; do sleep 0.1; done""");

        Workbench copy =
                Workbench.whenRunning(SnapshotHandle.capture(namespace, "saved", "sandbox: source, type: memory")
                        .restore("copy", "clock: {start: '2031-06-01T00:00:00Z'}"));

        assertThat(copy.sql("select n, current_date from answers")).isEqualTo("42|2031-06-01");
        assertThat(copy.sh("redis-cli get kept")).isEqualTo("work");
        assertThat(copy.sh(FETCH.formatted("headers[\"Date\"]", 80))).contains("01 Jun 2031");
        eventually("Node.js to answer")
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(copy.sh(FETCH.formatted("read().decode()", 3000)))
                        .startsWith("2031-06-01"));
        eventually("cron to run its job")
                .until(() -> copy.sh("cat /ticks 2>&1 || true").contains("2031"));
    }
}
