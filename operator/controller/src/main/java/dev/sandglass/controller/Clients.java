package dev.sandglass.controller;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.ServerJson;
import dev.sandglass.api.spec.Trims;
import dev.sandglass.controller.kube.Abridged;
import dev.sandglass.controller.kube.WholeObjects;
import dev.sandglass.controller.pod.SpecLimit;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;

/** Makes the controller's client, which trims all that it reads. {@link WholeObjects} reads past that. */
final class Clients {
    private Clients() {}

    static KubernetesClient create(Config config, WatchHealth watches) {
        config.setUserAgent("sandglass-controller");
        // A reconcile that fails is retried as a whole, without holding a thread meanwhile.
        config.setRequestRetryBackoffLimit(2);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(serialization())
                .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("watch-health", watches))
                .build();
    }

    static KubernetesSerialization serialization() {
        KubernetesSerialization serialization = ServerJson.trimming(Map.of(
                Pod.class,
                Trims::pod,
                Event.class,
                Clients::trimEvent,
                Service.class,
                Clients::trimService,
                NetworkPolicy.class,
                Trims::metadata,
                Sandbox.class,
                json -> Abridged.trim(SpecLimit.onSandbox(json)),
                // A pool's spec stays, since each lease is matched by it, and must cost no further request.
                SandboxPool.class,
                json -> Trims.metadata(SpecLimit.onPool(json)),
                SandboxSnapshot.class,
                json -> Abridged.trim(SpecLimit.onOther(json)),
                SandboxClock.class,
                json -> Abridged.trim(SpecLimit.onOther(json))));
        serialization.registerKubernetesResource(Node.class);
        return serialization;
    }

    private static void trimService(ObjectNode service) {
        Trims.metadata(service);
        Trims.edit(service.retain("apiVersion", "kind", "metadata", "spec").path("spec"), spec -> {
            Trims.edit(
                    spec.retain("ports", "selector").path("selector"),
                    selector -> selector.retain(Names.SANDBOX_LABEL));
            if (spec.path("ports").size() > Port.MAX_COUNT) {
                spec.remove("ports");
            }
        });
    }

    private static void trimEvent(ObjectNode event) {
        Trims.metadata(event);
        Trims.shortenTexts(
                event.retain("apiVersion", "kind", "metadata", "involvedObject", "reason", "message", "lastTimestamp"));
    }
}
