package dev.sandglass.api.spec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerJsonTest {
    private static final String DEEP = nested(9_990);

    private final KubernetesSerialization json = ServerJson.serialization();

    private static String nested(int levels) {
        return "{\"f:a\":".repeat(levels) + "1" + "}".repeat(levels);
    }

    private static String object(String apiVersion, String kind) {
        return """
                {"apiVersion": "%s", "kind": "%s", "spec": {"deep": %s, "list": %s, "%s": 1},
                 "metadata": {"managedFields": [{"fieldsV1": %s}], "name": "after"}}""".formatted(apiVersion, kind, DEEP, "[".repeat(9_990) + "]".repeat(9_990), "k".repeat(100_000), DEEP);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {Sandbox.class, SandboxPool.class, SandboxSnapshot.class, Pod.class, Node.class, Event.class})
    void objectOfAnyKindIsReadWatchedAndCopied(Class<? extends HasMetadata> kind) {
        String text = object(HasMetadata.getApiVersion(kind), HasMetadata.getKind(kind));
        WatchEvent event = json.unmarshal("{\"type\": \"ADDED\", \"object\": " + text + "}", WatchEvent.class);

        assertThat(json.clone(json.unmarshal(text, kind)).getMetadata().getName())
                .isEqualTo("after");
        assertThat(json.convertValue(event.getObject(), kind).getMetadata().getName())
                .isEqualTo("after");
    }

    @Test
    void objectOfNoKnownTypeIsCopiedAndPrinted() {
        String text = object("example.com/v1", "Thing");

        assertThat(json.unmarshal(text, JsonNode.class).deepCopy().toString()).contains("deep", "after");
        assertThat(json.asJson(json.unmarshal(text, GenericKubernetesResource.class)))
                .contains("deep", "after");
    }

    @Test
    void whatIsWithinTheLimitIsKeptWhole() {
        String text = nested(ServerJson.MAX_DEPTH);

        assertThat(json.unmarshal(text, JsonNode.class)).hasToString(text);
    }
}
