package dev.sandglass.node.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;

class CachedFieldsTest {
    private static final String POD = """
            "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "box", "annotations": {"sandglass.dev/state": "paused"}},
            "spec": {"runtimeClassName": "%s", "containers": [{"name": "main", "env": [{"value": "bulk"}]}]}""";

    private static String watched(String fields) {
        KubernetesSerialization json = CachedFields.serialization();
        return json.asJson(json.unmarshal("{\"object\": {" + fields + "}}", WatchEvent.class));
    }

    @Test
    void sandboxKeepsItsRequestAndItsContainersNames() {
        assertThat(watched(POD.formatted(Names.RUNTIME_CLASS)))
                .contains("paused", "main")
                .doesNotContain("bulk");
    }

    @Test
    void podOfAnotherRuntimeKeepsLittleButItsName() {
        assertThat(watched(POD.formatted("runc"))).contains("box").doesNotContain("paused", "main");
    }

    @Test
    void snapshotKeepsItsOrderAndLosesItsSpecAndTemplate() {
        assertThat(watched("""
                "apiVersion": "sandglass.dev/v1alpha1", "kind": "SandboxSnapshot", "spec": {"unknown": "bulk"},
                "metadata": {"annotations": {"note": "bulk"}},
                "status": {"order": {"podName": "box"}, "podTemplate": {"spec": "bulk"}}""")).contains("box").doesNotContain("bulk");
    }
}
