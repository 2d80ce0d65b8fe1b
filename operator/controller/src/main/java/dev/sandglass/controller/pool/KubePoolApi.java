package dev.sandglass.controller.pool;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.status.EventRecorder;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the pools' requests with the Kubernetes client. */
record KubePoolApi(KubernetesClient client, EventRecorder events) implements PoolApi {
    @Override
    public @Nullable SandboxPool getPool(ResourceID pool) {
        return client.resources(SandboxPool.class)
                .inNamespace(namespace(pool))
                .withName(pool.getName())
                .get();
    }

    @Override
    public PodList listMembers(ResourceID pool) {
        return ServerLists.get(
                client,
                Writes.pathOf(Pod.class, namespace(pool)),
                Map.of("labelSelector", Names.POOL_LABEL + "=" + pool.getName()),
                new TypeReference<PodList>() {});
    }

    @Override
    public @Nullable Pod getPod(ResourceID id) {
        return client.pods().inNamespace(namespace(id)).withName(id.getName()).get();
    }

    @Override
    public Pod create(Pod pod) {
        return Writes.createStrictly(client, pod);
    }

    @Override
    public Pod patchMetadata(Pod pod, Map<String, Object> fields) {
        return Writes.patchMetadata(client, pod, fields);
    }

    @Override
    public void delete(Pod pod) {
        Writes.deleteUnchanged(client, pod);
    }

    @Override
    public SandboxPool writeStatus(SandboxPool pool, PoolStatus status) {
        return client.resource(Writes.withStatus(new SandboxPool(), pool, status))
                .updateStatus();
    }

    @Override
    public void tell(SandboxPool pool, Verdict verdict) {
        events.recordIfNew(pool, verdict, List.of());
    }

    private static String namespace(ResourceID id) {
        return id.getNamespace().orElseThrow();
    }
}
