package dev.sandglass.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sandglass.api.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ClientsTest {
    @Test
    void readsAndCopiesASandboxWithAllThatTheServerCanStore() {
        String event = """
                {"type": "ADDED", "object": {"apiVersion": "sandglass.dev/v1alpha1", "kind": "Sandbox",
                  "spec": {"deep": %s, "%s": 1}, "status": {"phase": "OfANewerVersion", "new": 1}}}""".formatted("[".repeat(9_990) + "]".repeat(9_990), "k".repeat(100_000));
        KubernetesSerialization json = Clients.serialization();

        Sandbox sandbox =
                json.clone((Sandbox) json.unmarshal(event, WatchEvent.class).getObject());

        assertThatThrownBy(sandbox::readSpec).hasMessageStartingWith("spec.deep is unknown");
    }

    @Test
    void refusedListIsAProblemUntilOneIsAnswered() throws IOException {
        AtomicInteger code = new AtomicInteger(403);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(code.get(), 0);
                exchange.getResponseBody().write("{}".getBytes(StandardCharsets.UTF_8));
            }
        });
        server.start();
        Config config = Config.empty();
        config.setMasterUrl("http://localhost:" + server.getAddress().getPort() + "/");
        WatchHealth watches = new WatchHealth(List.of("chosen"));

        try (KubernetesClient client = Clients.create(config, watches)) {
            var pods = client.pods().inAnyNamespace();
            assertThatThrownBy(pods::list).isInstanceOf(KubernetesClientException.class);
            code.set(200);
            client.nodes().list();
            assertThat(watches.problem()).contains("cannot watch pods: HTTP 403");

            pods.list();
            assertThat(watches.problem()).isEmpty();

            code.set(403);
            assertThatThrownBy(client.pods().inNamespace("another")::list)
                    .isInstanceOf(KubernetesClientException.class);
            assertThatThrownBy(client.pods().inNamespace("chosen")::list).isInstanceOf(KubernetesClientException.class);
            assertThat(watches.problem()).contains("cannot watch pods in chosen: HTTP 403");
        } finally {
            server.stop(0);
        }
    }
}
