package dev.sandglass.controller.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.simulation.SimulatedApi;
import dev.sandglass.controller.simulation.SimulatedCluster;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SharedCacheTest {
    private final SimulatedCluster cluster = new SimulatedCluster();
    private final SimulatedApi api = new SimulatedApi(cluster, () -> {});
    private final KubernetesClient client = api.connect(new KubernetesSerialization(), new Random(0), 0);
    private final Operator operator = new Operator(settings -> settings.withKubernetesClient(client));
    private final PrimaryCache<SandboxPool> cache = new PrimaryCache<>();

    /** Only runs the informer. */
    public final class Informing implements Reconciler<SandboxPool> {
        @Override
        public List<EventSource<?, SandboxPool>> prepareEventSources(EventSourceContext<SandboxPool> context) {
            return List.of(cache.eventSource(context));
        }

        @Override
        public UpdateControl<SandboxPool> reconcile(SandboxPool pool, Context<SandboxPool> context) {
            return UpdateControl.noUpdate();
        }
    }

    @AfterEach
    void stop() {
        operator.stop();
    }

    @Test
    void anotherUidUnderTheSameNameEndsTheObjectBefore() {
        List<String> told = new ArrayList<>();
        cache.onChange(pool -> told.add(
                (cache.hasGone(pool) ? "gone " : "seen ") + pool.getSpec().get("size")));
        create("pool", "size: 1");
        start();

        cluster.apply("size: 2");
        api.watchOf("sandboxpools").catchUp();
        cluster.pools.remove(cluster.pool());
        // As after a broken watch, the cache has the successor before it hears of the deletion.
        cache.remember(create("pool", "size: 3"));
        api.watchOf("sandboxpools").catchUp();

        assertThat(told).containsExactly("seen 1", "seen 1", "seen 2", "gone 2", "seen 3");
    }

    @Test
    void objectThatBreaksAnIndexIsStoredAndStopsNoOther() {
        var bySize = cache.index(
                pool -> "size-" + Integer.parseInt(pool.getSpec().get("size").asText()));
        create("bad", "size: many");
        create("good", "size: 1");

        start();

        assertThat(cache.list()).hasSize(2);
        assertThat(bySize.referringTo(new ResourceID("size-1", "test")))
                .map(pool -> pool.getMetadata().getName())
                .containsExactly("good");
    }

    private SandboxPool create(String name, String spec) {
        return cluster.pools.create(SimulatedCluster.named(new SandboxPool(), name, SimulatedCluster.yaml(spec)));
    }

    private void start() {
        operator.register(new Informing());
        operator.start();
        api.runClientTasks();
    }
}
