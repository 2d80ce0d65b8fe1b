package dev.sandglass.e2e.gitops;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The states were recorded on a cluster. Each one's name ends with the health that it must have. */
class ArgoHealthTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    static Stream<Arguments> states() throws IOException {
        return Files.readAllLines(Project.find().resolve("e2e/src/test/resources/recorded-states.jsonl")).stream()
                .map(Guests::json)
                .map(state -> Arguments.of(
                        state.get("kind").asText(), state.at("/metadata/name").asText(), state));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("states")
    void recordedStateHasItsHealth(String kind, String name, JsonNode state) throws IOException {
        ArgoHealth health = ArgoHealth.of(state, YAML.unmarshal(Files.readString(ArgoHealth.PATCH), JsonNode.class));

        assertThat(health.status()).as(kind).isEqualToIgnoringCase(name.substring(name.lastIndexOf('-') + 1));
        boolean current = state.at("/status/observedGeneration").equals(state.at("/metadata/generation"));
        assertThat(health.message())
                .contains(current ? SandboxHandle.condition(state.get("status"), "Ready", "reason") : "Waiting");
    }
}
