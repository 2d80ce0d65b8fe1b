package dev.sandglass.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.sandglass.api.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ClientsTest {
    @Test
    void readsAndCopiesASandboxWithAllThatTheServerCanStore() {
        String event = """
                {"type": "ADDED", "object": {"apiVersion": "sandglass.dev/v1alpha1", "kind": "Sandbox",
                  "spec": {"deep": %s}, "status": {"phase": "OfANewerVersion", "%s": 1}}}""".formatted("[".repeat(9_990) + "]".repeat(9_990), "k".repeat(100_000));
        KubernetesSerialization json = Clients.serialization();

        Sandbox sandbox =
                json.clone((Sandbox) json.unmarshal(event, WatchEvent.class).getObject());

        assertThatThrownBy(sandbox::readSpec).hasMessageStartingWith("spec.deep is unknown");
    }

    @Test
    @Timeout(120)
    void watchWhosePeerHasVanishedIsBegunAgain() throws Exception {
        try (SilentServer server = new SilentServer()) {
            Config config = server.config();
            assertThat(config.getWebsocketPingInterval())
                    .as("the default, in ms")
                    .isBetween(1L, 30_000L);
            config.setWebsocketPingInterval(100L);
            try (KubernetesClient client = Clients.create(config, new WatchHealth(List.of()))) {
                watchPods(client);
                await().atMost(Duration.ofMinutes(1)).until(() -> server.watchesBegun() > 1);
            }
        }
    }

    @Test
    @Timeout(120)
    void watchesOfManyNamespacesAreOpenAtOnce() throws IOException {
        try (SilentServer server = new SilentServer()) {
            Config config = server.config();
            config.setWebsocketPingInterval(0L);
            try (KubernetesClient client = Clients.create(config, new WatchHealth(List.of()))) {
                IntStream.range(0, 100).forEach(i -> watchPods(client));
                assertThat(server.watchesBegun()).isEqualTo(100);
            }
        }
    }

    private static void watchPods(KubernetesClient client) {
        client.pods().inAnyNamespace().watch(new Watcher<>() {
            @Override
            public void eventReceived(Action action, Pod pod) {}

            @Override
            public void onClose(WatcherException cause) {}
        });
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
            awaitProblem(watches, "cannot watch pods: HTTP 403");

            pods.list();
            awaitProblem(watches, null);

            code.set(403);
            assertThatThrownBy(client.pods().inNamespace("another")::list)
                    .isInstanceOf(KubernetesClientException.class);
            assertThatThrownBy(client.pods().inNamespace("chosen")::list).isInstanceOf(KubernetesClientException.class);
            awaitProblem(watches, "cannot watch pods in chosen: HTTP 403");
        } finally {
            server.stop(0);
        }
    }

    /** The client tells its interceptors after it has answered its caller. */
    private static void awaitProblem(WatchHealth watches, String problem) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(watches.problem()).isEqualTo(Optional.ofNullable(problem)));
    }
}
