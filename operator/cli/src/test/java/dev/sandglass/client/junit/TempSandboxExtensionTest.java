package dev.sandglass.client.junit;

import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.cli.FakeCluster;
import dev.sandglass.client.SandboxHandle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs a user's test classes against a server whose sandboxes are ready at once. */
class TempSandboxExtensionTest {
    private static final String ONLY_FROM_HERE = "dev.sandglass.client.junit.TempSandboxExtensionTest#isLaunchedHere";
    private static final String MARK = "launched.by.the.extensions.test";

    private final FakeCluster cluster;
    private final List<JsonNode> specs = new CopyOnWriteArrayList<>();
    private final List<String> history = new CopyOnWriteArrayList<>();

    TempSandboxExtensionTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @EnabledIf(ONLY_FROM_HERE)
    static class Scopes {
        Scopes(@TempSandbox(image = "constructor") SandboxHandle sandbox) {}

        @BeforeAll
        static void beforeAll(@TempSandbox(image = "all") SandboxHandle sandbox) {}

        @BeforeEach
        void beforeEach(@TempSandbox(image = "each") SandboxHandle sandbox) {}

        @RepeatedTest(2)
        void test(@TempSandbox(image = "test") SandboxHandle sandbox) {}
    }

    @EnabledIf(ONLY_FROM_HERE)
    static class Sources {
        @Test
        void test(
                @TempSandbox(pool = "shells", clockOffset = "1d", clockRate = 60) SandboxHandle lease,
                @TempSandbox(snapshot = "base", clockOffset = "-30d", clockPause = "continue")
                        SandboxHandle restored) {}
    }

    @Test
    void onlyTheSandboxOfBeforeAllOutlastsATest() {
        launch(Scopes.class, "team", Map.of());

        String oneTest = "+constructor +each +test -test -each -constructor ";
        assertThat(String.join(" ", history)).isEqualTo("+all " + oneTest + oneTest + "-all");
    }

    @Test
    void sourcesAndClockBecomeTheSpec() {
        launch(Sources.class, "team", Map.of());

        assertThat(specs)
                .extracting(spec -> spec.path("from"))
                .containsExactly(yaml("pool: shells"), yaml("snapshot: base"));
        assertThat(specs.get(0).path("clock")).isEqualTo(yaml("{offset: 1d, rate: 60}"));
        assertThat(specs.get(1).path("clock")).isEqualTo(yaml("{offset: -30d, pause: continue}"));
    }

    @Test
    void parametersSetUpTheClient() {
        launch(Sources.class, "other", Map.of("sandglass.context", "second"));
        launch(Sources.class, "mine", Map.of("sandglass.namespace", "mine", "sandglass.timeout", "1m"));

        assertThat(specs)
                .extracting(spec -> spec.path("startTimeout").asText())
                .containsExactly("15m", "15m", "11m", "11m");
    }

    /** Launched in any other way, those classes would use the developer's own cluster. */
    static boolean isLaunchedHere(ExtensionContext context) {
        return context.getConfigurationParameter(MARK).isPresent();
    }

    private void launch(Class<?> tests, String namespace, Map<String, String> parameters) {
        serve("/apis/sandglass.dev/v1alpha1/namespaces/" + namespace + "/");
        var listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(tests))
                                .enableImplicitConfigurationParameters(false)
                                .configurationParameter(MARK, "true")
                                .configurationParameter(
                                        "sandglass.kubeconfig",
                                        cluster.kubeconfig().toString())
                                .configurationParameters(parameters)
                                .build(),
                        listener);
        assertThat(listener.getSummary().getFailures())
                .extracting(failure -> failure.getException())
                .isEmpty();
    }

    private void serve(String resources) {
        cluster.answer(resources + "sandboxpools/shells", "{}");
        cluster.answer(resources + "sandboxsnapshots/base", "{}");
        cluster.answer(resources + "sandboxes", request -> {
            if (!request.method().equals("POST")) {
                return yaml("{kind: SandboxList, metadata: {}, items: []}");
            }
            ObjectNode sandbox = (ObjectNode) yaml(request.body());
            String name = sandbox.at("/metadata/name").asText();
            String image = sandbox.at("/spec/image").asText();
            specs.add(sandbox.path("spec"));
            history.add("+" + image);
            cluster.answer(resources + "sandboxes/" + name, deletion -> {
                history.add("-" + image);
                return yaml("{}");
            });
            sandbox.withObject("/metadata").put("uid", name);
            return sandbox.set("status", yaml("{observedGeneration: 0, conditions: [{type: Ready, status: 'True'}]}"));
        });
    }
}
