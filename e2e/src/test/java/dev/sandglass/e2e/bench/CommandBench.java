package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.Sandglass;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.python.InstalledClient;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One more {@code true} in a sandbox that is open, beside a plain exec by the streaming protocol on an open client. */
@Benchmark
class CommandBench {
    private static final int WARM_UP = 20;
    private static final int ROUNDS = WARM_UP + 41;
    /** containerd tidies up after an exec, which must not slow down the other side's round. */
    private static final int SETTLE_MILLIS = 30;

    private static final Goal A_THIRD = Goal.ratioAtMost(0.333);
    private static final byte STATUS_CHANNEL = 3;

    @Test
    void fromJava(TestNamespace namespace, UserShell user, Results results) throws Exception {
        Guests.start(namespace, "box", "");
        Samples command = Samples.times("one more command, Java");
        Samples plain = Samples.times("plain exec, Java");
        try (Sandglass client =
                Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            SandboxHandle box = client.attach("box");
            for (int round = 0; round < ROUNDS; round++) {
                command.time(() -> assertThat(box.exec("true").exitCode()).isZero());
                Thread.sleep(SETTLE_MILLIS);
                plain.time(() -> plainExec(namespace));
                Thread.sleep(SETTLE_MILLIS);
            }
        }
        results.add(command.afterWarmUp(WARM_UP), plain.afterWarmUp(WARM_UP), A_THIRD);
    }

    @Test
    void fromPython(@TempDir Path folder, TestCluster cluster, TestNamespace namespace, UserShell user, Results results)
            throws Exception {
        Guests.start(namespace, "box", "");
        InstalledClient client = InstalledClient.in(folder, cluster);
        Samples command = Samples.times("one more command, Python");
        Samples plain = Samples.times("plain exec, Python");
        client.python(user, client.tests().resolve("command_times.py"), "box", ROUNDS, SETTLE_MILLIS)
                .output()
                .lines()
                .map(line -> line.split(" ", -1))
                .forEach(nanos -> {
                    command.add(Duration.ofNanos(Long.parseLong(nanos[0])));
                    plain.add(Duration.ofNanos(Long.parseLong(nanos[1])));
                });
        results.add(command.afterWarmUp(WARM_UP), plain.afterWarmUp(WARM_UP), A_THIRD);
    }

    /** Fabric8's own exec would read the pod first. */
    private static void plainExec(TestNamespace namespace) throws Exception {
        URI url = namespace
                .client()
                .getMasterUrl()
                .toURI()
                .resolve("api/v1/namespaces/%s/pods/box/exec?command=true&stdout=true&stderr=true"
                        .formatted(namespace.name()));
        CompletableFuture<String> status = new CompletableFuture<>();
        WebSocket socket = namespace
                .client()
                .getHttpClient()
                .newWebSocketBuilder()
                .subprotocol("v5.channel.k8s.io")
                .uri(url)
                .buildAsync(new WebSocket.Listener() {
                    @Override
                    public void onMessage(WebSocket from, ByteBuffer message) {
                        if (message.remaining() > 1 && message.get() == STATUS_CHANNEL) {
                            status.complete(
                                    StandardCharsets.UTF_8.decode(message).toString());
                        }
                        from.request();
                    }
                })
                .get(1, TimeUnit.MINUTES);
        assertThat(status.get(1, TimeUnit.MINUTES)).contains("Success");
        socket.sendClose(1000, "");
    }
}
