package dev.sandglass.controller;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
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

    /** Reads whatever the API server can store, which is more than Jackson's limits allow. */
    static KubernetesSerialization serialization() {
        JsonFactory json = JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .build())
                .build();
        KubernetesSerialization serialization = new KubernetesSerialization(new ObjectMapper(json), true);
        serialization.registerKubernetesResource(Sandbox.class);
        serialization.registerKubernetesResource(SandboxPool.class);
        serialization.registerKubernetesResource(SandboxSnapshot.class);
        return serialization;
    }
}
