package dev.sandglass.node.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.watch.CachedFields;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SnapshotApiTest {
    private static final int PAGE = 20;
    private static final String SNAPSHOT = """
            {"apiVersion": "sandglass.dev/v1alpha1", "kind": "SandboxSnapshot", "spec": {},
             "metadata": {"namespace": "team", "name": "s%1$d", "uid": "u%1$d"}}""";

    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    private final KubernetesClient client;

    SnapshotApiTest() throws IOException {
        server.createContext("/", this::answer);
        server.start();
        Config config = Config.empty();
        config.setMasterUrl("http://localhost:" + server.getAddress().getPort());
        client = new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(CachedFields.serialization())
                .build();
    }

    @AfterEach
    void stop() {
        client.close();
        server.stop(0);
    }

    /** Has two pages of snapshots, and refuses a list by label. */
    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String query = exchange.getRequestURI().getQuery();
            if (query == null) {
                asked.add(exchange.getRequestURI().getPath().replaceFirst(".*/", ""));
                exchange.sendResponseHeaders(404, -1);
                return;
            }
            boolean second = query.contains("continue=a+b=");
            String items = IntStream.range(0, PAGE)
                    .mapToObj(i -> SNAPSHOT.formatted(second ? PAGE + i : i))
                    .collect(Collectors.joining(","));
            exchange.sendResponseHeaders(query.contains("labelSelector") ? 403 : 200, 0);
            exchange.getResponseBody()
                    .write("{\"metadata\": {\"continue\": \"%s\"}, \"items\": [%s]}"
                            .formatted(second ? "" : "a+b=", items)
                            .getBytes(UTF_8));
        }
    }

    @Test
    void sweepAsksOnlyAboutWhatNoPageHas() throws IOException {
        List<SnapshotId> ids = IntStream.rangeClosed(0, 2 * PAGE)
                .mapToObj(i -> new SnapshotId("team", "s" + i, "u" + i))
                .toList();

        assertThat(new SnapshotApi(client).unwantedOf(ids)).containsExactly(ids.get(2 * PAGE));
        assertThat(asked).containsExactly("s" + 2 * PAGE);
    }

    @Test
    void refusedListDoesNotPassForAnEmptyOne() {
        assertThatThrownBy(() -> new SnapshotApi(client).countStoredOn("node"))
                .isInstanceOfSatisfying(
                        KubernetesClientException.class,
                        refusal -> assertThat(refusal.getCode()).isEqualTo(403));
    }
}
