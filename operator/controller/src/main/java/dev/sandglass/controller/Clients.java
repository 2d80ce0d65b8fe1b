package dev.sandglass.controller;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.ServerJson;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Makes the controller's client. */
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
        KubernetesSerialization serialization = ServerJson.serialization();
        serialization.registerKubernetesResource(Sandbox.class);
        serialization.registerKubernetesResource(SandboxPool.class);
        serialization.registerKubernetesResource(SandboxSnapshot.class);
        return serialization;
    }
}
