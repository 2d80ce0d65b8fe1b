package dev.sandglass.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.SandglassResource;
import dev.sandglass.api.spec.ServerJson;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.snapshot.SnapshotView;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the controller's client keeps of a large object, and how a reconcile gets the rest. */
class LargeObjectsTest {
    private static final String LONG = "x".repeat(900_000);
    private static final String PROGRAM = "'image':'i','env':[{'name':'A','value':'" + LONG + "'}]";

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private volatile String stored = "";
    private HttpServer server;
    private KubernetesClient client;

    @BeforeEach
    void serveOneObject() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(stored.getBytes(UTF_8));
            }
        });
        server.start();
        Config config = Config.empty();
        config.setMasterUrl("http://localhost:" + server.getAddress().getPort() + "/");
        client = Clients.create(config, new WatchHealth(List.of()));
    }

    @AfterEach
    void stop() {
        client.close();
        server.stop(0);
    }

    /** Returns it as a cache would hold it. */
    private <T extends HasMetadata> T store(Class<T> kind, String fields) {
        stored = """
                {'apiVersion': '%s', 'kind': '%s', %s, 'metadata': {'namespace': 'n', 'name': 'a', 'uid': 'first',
                 'resourceVersion': '1', 'annotations': {'kubectl.kubernetes.io/last-applied-configuration': '%s'}}}""".formatted(HasMetadata.getApiVersion(kind), HasMetadata.getKind(kind), fields, "y".repeat(200_000))
                .replace('\'', '"');
        return client.getKubernetesSerialization().unmarshal(stored, kind);
    }

    private void assertSmall(HasMetadata cached) {
        assertThat(client.getKubernetesSerialization().asJson(cached).length()).isLessThan(10_000);
    }

    private void assertRefusedWithoutARequest(SandglassResource<?, ?> cached) {
        assertSmall(cached);
        assertThatThrownBy(WholeObjects.of(client, cached)::readSpec)
                .isInstanceOf(InvalidSpecException.class)
                .hasMessageContainingAll("bytes as JSON", "the limit is 262,144", "ConfigMap or a Secret");
        assertThat(requests).isEmpty();
    }

    private PodPlan planOfProgram() {
        store(Sandbox.class, "'spec': {" + PROGRAM + "}");
        return PodPlan.of(
                ServerJson.serialization().unmarshal(stored, Sandbox.class).readSpec(), Instant.now());
    }

    @ParameterizedTest
    @ValueSource(classes = {Sandbox.class, SandboxPool.class, SandboxSnapshot.class})
    void specOverTheLimitIsRefusedAndNotKept(Class<? extends SandglassResource<?, ?>> kind) {
        assertRefusedWithoutARequest(store(kind, "'spec': {" + PROGRAM + "}"));
    }

    @Test
    void limitIsExactAndCountsBytes() {
        String atLimit = "x".repeat(Specs.MAX_BYTES - "{'image':''}".length());
        assertRefusedWithoutARequest(store(Sandbox.class, "'spec': {'image': 'é" + atLimit.substring(1) + "'}"));

        Sandbox cached = store(Sandbox.class, "'spec': {'image': '" + atLimit + "'}");

        assertSmall(cached);
        assertThat(WholeObjects.of(client, cached).readSpec().image()).hasSameSizeAs(atLimit);
    }

    @Test
    void ordinarySandboxCostsNoRequest() {
        Sandbox cached = store(Sandbox.class, "'spec': {'image': 'busybox'}");

        assertSmall(cached);
        assertThat(WholeObjects.of(client, cached).readSpec().image()).isEqualTo("busybox");
        assertThat(requests).isEmpty();
    }

    @Test
    void sandboxThatWasStartedOverTheLimitGoesOnButCannotGrow() {
        String revision = planOfProgram().templateRevision();
        String started = "'status': {'templateRevision': '" + revision + "'}, 'spec': {%s}";
        assertRefusedWithoutARequest(store(Sandbox.class, started.formatted(PROGRAM + ", 'command': ['other']")));
        assertRefusedWithoutARequest(
                store(Sandbox.class, started.formatted(PROGRAM + ", 'tolerations': [{'key': '" + LONG + "'}]")));

        Sandbox cached = store(Sandbox.class, started.formatted(PROGRAM + ", 'state': 'Stopped', 'ttl': '1h'"));

        assertSmall(cached);
        assertThat(PodPlan.of(WholeObjects.of(client, cached).readSpec(), Instant.now())
                        .templateRevision())
                .isEqualTo(revision);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-frozen"})
    void poolThatWasFilledOverTheLimitCanBeResizedButNotChanged(String suffix) {
        String filled = "'status': {'revision': '" + planOfProgram().revision() + suffix + "'}, 'spec': {%s}";

        assertThat(store(SandboxPool.class, filled.formatted(PROGRAM + ", 'size': 7"))
                        .readSpec()
                        .size())
                .isEqualTo(7);
        assertRefusedWithoutARequest(store(SandboxPool.class, filled.formatted(PROGRAM + ", 'command': ['other']")));
    }

    @Test
    void abridgedSandboxStillNamesItsSnapshot() {
        Sandbox cached = store(
                Sandbox.class, "'spec': {'from': {'snapshot': 's'}, 'command': ['%s']}".formatted("x".repeat(100_000)));

        assertSmall(cached);
        assertThat(SnapshotView.namedBy(cached.getSpec())).isEqualTo("s");
    }

    @Test
    void snapshotsTemplateStaysOutOfTheCacheAndSurvivesAStatusWrite() {
        SandboxSnapshot cached = store(
                SandboxSnapshot.class, "'spec': {'sandbox': 'box'}, 'status': {'podTemplate': {" + PROGRAM + "}}");
        assertSmall(cached);

        assertSmall(client.resource(WholeObjects.of(client, cached)).updateStatus());

        assertThat(requests.get(requests.size() - 1).contains(LONG)).isTrue();
    }

    @Test
    void successorOfTheSameNameIsNotTakenForTheRest() {
        SandboxSnapshot cached =
                store(SandboxSnapshot.class, "'spec': {}, 'status': {'podTemplate': {" + PROGRAM + "}}");
        stored = stored.replace("first", "second");

        assertThatThrownBy(() -> WholeObjects.of(client, cached))
                .isInstanceOfSatisfying(
                        KubernetesClientException.class,
                        gone -> assertThat(Writes.isOutdated(gone)).isTrue());
    }

    @Test
    void eventKeepsTheStartOfItsMessage() {
        Event cached = store(Event.class, "'message': 'cause%1$s', 'action': '%1$s'".formatted(LONG));

        assertSmall(cached);
        assertThat(cached.getMessage()).startsWith("cause");
    }
}
