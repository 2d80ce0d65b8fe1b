package dev.sandglass.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.follow.SharedClocks;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.watch.PodId;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against an API server that lists one pod, with the report of a sandbox that has died, and refuses all else. */
class PodReconcilerTest {
    private static final PodId POD = new PodId("team", "box", "uid");
    private static final String PODS = """
            {"kind": "PodList", "apiVersion": "v1", "metadata": {"resourceVersion": "1"}, "items": [{"spec": {}, "metadata": {
              "namespace": "team", "name": "box", "uid": "uid", "annotations": {"sandglass.dev/report": "{\\"sandboxId\\": \\"dead\\"}"}}}]}""";

    @Test
    void newSandboxCannotStartUnderTheReportOfTheLast(@TempDir Path folder) throws IOException {
        List<String> patches = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                boolean reads = exchange.getRequestMethod().equals("GET");
                if (!reads) {
                    patches.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                }
                exchange.sendResponseHeaders(reads ? 200 : 403, 0);
                exchange.getResponseBody().write((reads ? PODS : "{}").getBytes(UTF_8));
            }
        });
        server.start();
        Config config = Config.empty();
        config.setMasterUrl("http://localhost:" + server.getAddress().getPort() + "/");
        Host host = new Host(folder, List.of());
        Sandboxes sandboxes = Sandboxes.load(folder, host, folder, new EngineStore(folder, host));
        try (KubernetesClient client =
                        new KubernetesClientBuilder().withConfig(config).build();
                PodReconciler pods = new PodReconciler(
                        client,
                        "node",
                        sandboxes,
                        new PodClocks(new PodFollowers(
                                new Host(Path.of("/"), List.of()), sandboxes, new SharedClocks(client, "node1"))),
                        new SimpleMeterRegistry())) {
            assertThat(client.getHttpClient().getClass().getSimpleName())
                    .as("the client that pings its watches")
                    .startsWith("OkHttp");
            pods.start();
            await().atMost(Duration.ofMinutes(1)).until(() -> pods.find(POD).isPresent());

            pods.replaceOlderReport(sandbox("dead"));
            assertThat(patches).isEmpty();

            assertThatThrownBy(() -> pods.replaceOlderReport(sandbox("new")))
                    .isInstanceOf(KubernetesClientException.class);
            assertThat(patches).singleElement().asString().contains("new");
        } finally {
            server.stop(0);
        }
    }

    private static SandboxRecord sandbox(String id) {
        return new SandboxRecord(
                id, POD, "/root", "/bundle", "engine", List.of(), null, null, new NodeReport(id, null));
    }
}
