package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.sandbox.LeaseReconcile;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.PodListBuilder;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The controller's requests to a simulated cluster. */
final class SimulatedApi implements PoolApi, LeaseReconcile {
    private final SimulatedCluster cluster;
    private final Runnable meanwhile;

    /** The reasons of the pool's Events. */
    final List<Reason> told = new ArrayList<>();

    /** Patches and deletions of members that were given up, and may still reach the API server. */
    final List<Supplier<?>> stragglers = new ArrayList<>();

    /** Runs that while each request is on its way, and again while its answer is. What it throws loses either. */
    SimulatedApi(SimulatedCluster cluster, Runnable meanwhile) {
        this.cluster = cluster;
        this.meanwhile = meanwhile;
    }

    @Override
    public SandboxPool getPool(ResourceID pool) {
        return request(cluster::pool);
    }

    @Override
    public PodList listMembers(ResourceID pool) {
        return request(() -> new PodListBuilder()
                .withItems(cluster.pods.all())
                .withNewMetadata()
                .withResourceVersion(Long.toString(cluster.version()))
                .endMetadata()
                .build());
    }

    @Override
    public Pod getPod(ResourceID pod) {
        return getPod(pod.getName());
    }

    @Override
    public Pod getPod(String name) {
        return request(() -> cluster.pods.get(name));
    }

    @Override
    public Pod create(Pod pod) {
        return request(() -> {
            if (cluster.refusal != null) {
                throw Stored.failure(HttpURLConnection.HTTP_FORBIDDEN, cluster.refusal);
            }
            return cluster.pods.create(pod);
        });
    }

    @Override
    public Pod patchMetadata(Pod pod, Map<String, Object> fields) {
        return write(() -> cluster.pods.update(pod, patched -> merge(fields, patched.getMetadata())));
    }

    @Override
    public void delete(Pod pod) {
        write(() -> {
            if (cluster.pods.get(pod.getMetadata().getName()) != null) {
                cluster.delete(pod);
            }
            return null;
        });
    }

    @Override
    public void deleteWhateverItsVersion(Pod pod) {
        request(() -> {
            Optional.ofNullable(cluster.pods.get(pod.getMetadata().getName())).ifPresent(cluster::delete);
            return null;
        });
    }

    @Override
    public SandboxPool writeStatus(SandboxPool pool, PoolStatus status) {
        return request(() -> cluster.pools.update(pool, updated -> updated.setStatus(status)));
    }

    @Override
    public void writeStatus(Sandbox lease, SandboxStatus status) {
        request(() -> cluster.leases.update(lease, updated -> updated.setStatus(status)));
    }

    @Override
    public void tell(SandboxPool pool, Verdict verdict) {
        told.add(verdict.reason());
    }

    @SuppressWarnings("unchecked") // The patches have the shape of the metadata.
    private static void merge(Map<String, Object> fields, ObjectMeta metadata) {
        metadata.getLabels().putAll((Map<String, String>) fields.getOrDefault("labels", Map.of()));
        metadata.getAnnotations().putAll((Map<String, String>) fields.getOrDefault("annotations", Map.of()));
        metadata.setOwnerReferences(
                (List<OwnerReference>) fields.getOrDefault("ownerReferences", metadata.getOwnerReferences()));
    }

    private <T> T write(Supplier<T> serve) {
        try {
            return request(serve);
        } catch (RuntimeException e) {
            stragglers.add(serve);
            throw e;
        }
    }

    private <T> T request(Supplier<T> serve) {
        meanwhile.run();
        T answer = serve.get();
        meanwhile.run();
        return answer;
    }
}
