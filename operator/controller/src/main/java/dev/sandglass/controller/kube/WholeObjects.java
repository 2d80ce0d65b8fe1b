package dev.sandglass.controller.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.ServerJson;
import dev.sandglass.controller.pod.SpecLimit;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads from the API server what the controller's client trims away. Keep none of it beyond one reconcile. */
public final class WholeObjects {
    private static final KubernetesSerialization JSON = ServerJson.trimming(Map.of(
            Sandbox.class,
            SpecLimit::onSandbox,
            SandboxSnapshot.class,
            SpecLimit::onOther,
            SandboxClock.class,
            SpecLimit::onOther));

    private WholeObjects() {}

    /**
     * The resource itself unless it is {@link Abridged}, and else its latest version.
     *
     * @throws KubernetesClientException that {@link Writes#isOutdated}, if it has gone
     */
    public static <T extends CustomResource<JsonNode, ?>> T of(KubernetesClient client, T resource) {
        if (!Abridged.is(resource)) {
            return resource;
        }
        ObjectMeta metadata = resource.getMetadata();
        @SuppressWarnings("unchecked")
        T whole = get(client, (Class<T>) resource.getClass(), metadata.getNamespace(), metadata.getName());
        if (whole == null || !whole.getMetadata().getUid().equals(metadata.getUid())) {
            throw Writes.gone(resource.getKind() + " " + metadata.getName());
        }
        return whole;
    }

    public static <T extends HasMetadata> @Nullable T get(
            KubernetesClient client, Class<T> type, String namespace, String name) {
        String json = client.raw(Writes.pathOf(type, namespace) + "/" + name);
        return json == null ? null : JSON.unmarshal(json, type);
    }
}
