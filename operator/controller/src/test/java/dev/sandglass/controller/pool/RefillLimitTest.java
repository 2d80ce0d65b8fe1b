package dev.sandglass.controller.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.status.EventRecorder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RefillLimitTest {
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    void refillsThatHangInSomeNamespacesLeaveNoThreadToThoseOfAnother() throws IOException {
        List<Socket> unanswered = new ArrayList<>();
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
                KubernetesClient client = clientOf(server)) {
            server.setSoTimeout(60_000);
            SimpleMeterRegistry meters = new SimpleMeterRegistry();
            Clock clock = Clock.systemUTC();
            Supplier<Pools> scopes = Pools.perScope(
                    client, new NodeWatch(client), new EventRecorder(client, meters, clock), meters, clock);
            List<CompletableFuture<?>> hanging = new ArrayList<>();
            while (unanswered.size() < Pools.REFILLS_AT_ONCE) {
                hanging.add(refill(scopes.get(), client, "team-" + unanswered.size()));
                unanswered.add(server.accept());
            }

            assertThat(refill(scopes.get(), client, "one-more")).succeedsWithin(Duration.ofMinutes(1));
            assertThat(hanging).noneMatch(CompletableFuture::isDone);
        } finally {
            threads.shutdownNow();
            for (Socket socket : unanswered) {
                socket.close();
            }
        }
    }

    private static KubernetesClient clientOf(ServerSocket server) {
        Config config = Config.empty();
        config.setMasterUrl("http://localhost:" + server.getLocalPort() + "/");
        config.setRequestTimeout(0);
        return new KubernetesClientBuilder().withConfig(config).build();
    }

    private CompletableFuture<?> refill(Pools pools, KubernetesClient client, String namespace) {
        SandboxPool pool = client.getKubernetesSerialization().unmarshal("""
                metadata: {name: pool, namespace: %1$s, uid: %1$s, generation: 1, resourceVersion: '1'}
                spec: {size: 1, image: busybox}
                """.formatted(namespace), SandboxPool.class);
        pools.ledgers().poolStore().put(namespace + "/pool", pool);
        return CompletableFuture.runAsync(() -> pools.reconciler().reconcile(pool, null), threads);
    }
}
