package dev.sandglass.e2e.bench;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Pods that no scheduler takes, whose kubelet and agent a benchmark plays, and the clients that make many of them. */
final class Simulation {
    static final String TEMPLATE =
            "podTemplate: {spec: {schedulerName: nobody, containers: [{name: main, image: simulated}]}}";
    static final int CLIENTS = 16;

    private Simulation() {}

    static Pod start(KubernetesClient client, Pod pod) {
        Map<String, String> report = Map.of(Names.REPORT_ANNOTATION, new NodeReport("simulated", null).toJson());
        return client.resource(pod).subresource("status").patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"metadata": {"annotations": %s},
                 "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
                """.formatted(
                        client.getKubernetesSerialization().asJson(report)));
    }

    static void repeat(int count, IntConsumer work) throws Exception {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            List<Callable<Object>> tasks = IntStream.range(0, count)
                    .mapToObj(i -> Executors.callable(() -> work.accept(i)))
                    .toList();
            for (Future<Object> task : clients.invokeAll(tasks)) {
                task.get();
            }
        } finally {
            clients.shutdownNow();
        }
    }
}
