package dev.sandglass.e2e.network;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.OnlyOnOldStack;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@EndToEnd
@AlsoOnOldStack
class PortsIT {
    private static final String SERVER =
            BUSYBOX + ", command: [httpd, -f, -p, '8080', -h, /tmp], clock: {start: '2031-06-01T00:00:00Z'}";
    private static final String ECHO = BUSYBOX + ", command: [nc, -ll, -p, '7', -e, cat]";

    @Test
    void serviceFollowsThePortsAndLeadsToTheGuest(TestNamespace namespace, TestCluster cluster) throws Exception {
        SandboxHandle web = SandboxHandle.create(namespace, "web", SERVER + ", ports: [{port: 80, targetPort: 8080}]");
        String node = web.await("Running").path("nodeName").asText();
        String address = service(namespace, "web").getSpec().getClusterIP();
        namespace.exec("web", "sh", "-c", "echo hello >/tmp/page; httpd -p 127.0.0.1:9000 -h /tmp");
        SandboxHandle.create(namespace, "user", BUSYBOX + ", " + Guests.on(node))
                .await("Running");

        eventually("the Service to answer")
                .until(() -> namespace
                        .tryExec("user", "timeout", "5", "wget", "-qO-", address + "/page")
                        .stdout()
                        .equals("hello\n"));
        if (TestCluster.stack() != Stack.OLD) {
            assertForwarding(namespace);
        }

        namespace.client().services().withName("web").delete();
        eventually("a new Service").until(() -> service(namespace, "web") != null);
        JsonNode edited = web.edit(SERVER + ", updatePolicy: Recreate, ports: [{port: 53, protocol: UDP}, {port: 53}]")
                .await("Running");
        assertThat(edited.path("starts").asInt()).isEqualTo(1);
        assertThat(service(namespace, "web").getSpec().getPorts())
                .extracting(ServicePort::getName)
                .containsExactly("udp-53", "tcp-53");
        web.edit(SERVER).await("Running");
        assertThat(service(namespace, "web")).isNull();

        String sentry = web.get().at("/status/sandboxId").asText();
        namespace.kubectl("delete", "sbx", "web").output();
        eventually("the forwarder to end")
                .until(() -> !cluster.sh(node, "cat /proc/[0-9]*/cmdline 2>/dev/null || true")
                        .contains(sentry));
    }

    @Test
    @OnlyOnOldStack
    void gvisorThatALargeAnswerWouldCrashGetsNoForwardedConnection(TestNamespace namespace) throws Exception {
        assumeTrue(TestCluster.stack() == Stack.OLD, "later releases do not crash");
        SandboxHandle.create(namespace, "web", SERVER).await("Running");
        namespace.exec("web", "sh", "-c", "head -c 1000000 /dev/zero >/tmp/page; httpd -p 9000 -h /tmp");

        try (ForwardedPort port = new ForwardedPort(namespace, "pod/web", 9000)) {
            assertThatThrownBy(() -> port.get("/page"))
                    .isInstanceOf(IOException.class)
                    .isNotInstanceOf(HttpTimeoutException.class);
        }

        assertThat(namespace.exec("web", "sh", "-c", "wget -qO- 127.0.0.1:9000/page | wc -c"))
                .isEqualTo("1000000");
    }

    @Test
    void forwardedConnectionCarriesMuchBothWaysOutlastsAPauseAndGivesWayToACapture(TestNamespace namespace)
            throws Exception {
        assumeTrue(TestCluster.stack() != Stack.OLD, "gVisor 20240729 gets no forwarded connections");
        SandboxHandle.create(namespace, "echo", ECHO).await("Running");
        eventually("the server")
                .until(() -> namespace.exec("echo", "netstat", "-ltn").contains(":7 "));
        byte[] data = new byte[24 << 20];
        new Random(1).nextBytes(data);

        try (ForwardedPort port = new ForwardedPort(namespace, "pod/echo", 7);
                Socket open = port.connect()) {
            assertEchoes(open, data, Duration.ofSeconds(2));
            eventually("an answer to a client that has closed its sending half").until(() -> {
                try (Socket brief = port.connect()) {
                    brief.getOutputStream().write(4);
                    brief.shutdownOutput();
                    return brief.getInputStream().read() == 4;
                }
            });
            Guests.pause(namespace, "echo");
            Guests.resume(namespace, "echo");
            assertEchoes(open, new byte[] {1});
            SnapshotHandle.capture(namespace, "busy", "sandbox: echo, type: memory")
                    .restore("copy", "")
                    .await("Running");
            assertThat(open.getInputStream().read()).isEqualTo(-1);
            try (Socket later = port.connect()) {
                assertEchoes(later, new byte[] {2});
            }
        }
        try (ForwardedPort port = new ForwardedPort(namespace, "pod/copy", 7);
                Socket open = port.connect()) {
            assertEchoes(open, new byte[] {3});
        }
    }

    @Test
    void leaseGetsAServiceWithItsPoolsPortsThatGoesWithIt(TestNamespace namespace) throws Exception {
        PoolHandle.create(namespace, "servers", SERVER + ", size: 1, ports: [{name: http, port: 8080}]");
        SandboxHandle.create(namespace, "mine", "from: {pool: servers}").await("Running");
        namespace.kubectl("delete", "sbxpool", "servers").output();

        assertThat(namespace.names("services")).containsExactly("service/mine");
        if (TestCluster.stack() != Stack.OLD) {
            try (ForwardedPort port = new ForwardedPort(namespace, "service/mine", 8080)) {
                assertThat(port.date()).contains("01 Jun 2031");
            }
        }
        namespace.kubectl("delete", "sbx", "mine").output();
        eventually("the Service to go").until(() -> service(namespace, "mine") == null);
    }

    @Test
    void serviceThatCannotBeMadeIsExplained(TestNamespace namespace) {
        namespace
                .kubectl("create", "service", "clusterip", "taken", "--tcp=443")
                .output();
        SandboxHandle taken = SandboxHandle.create(namespace, "taken", BUSYBOX + ", ports: [{port: 80}]");
        SandboxHandle dotted = SandboxHandle.create(namespace, "v1.2", BUSYBOX + ", ports: [{port: 80}]");
        SandboxHandle twice =
                SandboxHandle.create(namespace, "twice", BUSYBOX + ", ports: [{port: 80}, {port: 80, name: b}]");

        assertThat(SandboxHandle.condition(twice.await("InvalidSpec"), "Ready", "message"))
                .contains("80/TCP twice");
        assertThat(SandboxHandle.condition(dotted.await("InvalidSpec"), "Ready", "message"))
                .contains("a name that a Service may have");
        taken.await("NameTaken");
        assertThat(service(namespace, "taken").getSpec().getPorts())
                .extracting(ServicePort::getPort)
                .containsExactly(443);
        namespace.client().services().withName("taken").delete();
        taken.await("Running");
        assertThat(service(namespace, "taken").getSpec().getPorts())
                .extracting(ServicePort::getPort)
                .containsExactly(80);
    }

    private static void assertForwarding(TestNamespace namespace) throws Exception {
        try (ForwardedPort byService = new ForwardedPort(namespace, "service/web", 80);
                ForwardedPort toLoopback = new ForwardedPort(namespace, "pod/web", 9000);
                ForwardedPort toNothing = new ForwardedPort(namespace, "pod/web", 9001)) {
            assertThat(byService.date()).contains("01 Jun 2031");
            assertThat(toLoopback.get("/page").body()).asString().isEqualTo("hello\n");
            assertThatThrownBy(toNothing::date)
                    .isInstanceOf(IOException.class)
                    .isNotInstanceOf(HttpTimeoutException.class);
        }
    }

    private static void assertEchoes(Socket socket, byte[] data) throws Exception {
        assertEchoes(socket, data, Duration.ZERO);
    }

    /** While nothing reads, the buffers on the way fill up. */
    private static void assertEchoes(Socket socket, byte[] data, Duration untilReading) throws Exception {
        CompletableFuture<Void> sent = CompletableFuture.runAsync(() -> {
            try {
                socket.getOutputStream().write(data);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        Thread.sleep(untilReading.toMillis());
        assertThat(Arrays.mismatch(socket.getInputStream().readNBytes(data.length), data))
                .as("the first wrong byte")
                .isEqualTo(-1);
        sent.join();
    }

    private static Service service(TestNamespace namespace, String name) {
        return namespace.client().services().withName(name).get();
    }
}
