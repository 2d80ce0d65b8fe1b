package dev.sandglass.node.follow;

import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.node.watch.Informers;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Watches all SandboxClocks, and writes this node's entry in their statuses. */
final class ClockApi implements ClockStore, AutoCloseable {
    private final KubernetesClient client;
    private final String node;
    private final SharedIndexInformer<SandboxClock> informer;

    /** The answer to a write comes before the watch tells of it, and a vote must not wait for that or be cast twice. */
    private final Map<ClockId, SandboxClock> newest = new ConcurrentHashMap<>();

    ClockApi(KubernetesClient client, String node) {
        // A vote that arrives after its hold has run out would be false.
        this.client = client.newClient(
                        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                                .withRequestTimeout((int)
                                        ClockOrder.LONGEST_HOLD.minusSeconds(1).toMillis())
                                .withRequestRetryBackoffLimit(0)
                                .build())
                .adapt(KubernetesClient.class);
        this.node = node;
        informer = client.resources(SandboxClock.class)
                .inAnyNamespace()
                .withLimit(ServerLists.INFORMER_PAGE)
                .runnableInformer(0);
    }

    void start(Consumer<ClockId> onChange) {
        Informers.start(informer, changed -> {
            ClockId id = idOf(changed);
            SandboxClock stored = informer.getStore().getByKey(id.toString());
            newest.compute(id, (any, known) -> stored == null || known == null ? stored : newer(known, stored));
            onChange.accept(id);
        });
    }

    @Override
    public Optional<SandboxClock> find(ClockId id) {
        return Optional.ofNullable(newest.get(id));
    }

    @Override
    public void write(SandboxClock clock, NodeProgress progress) throws IOException {
        if (!patch(clock, Map.of("uid", clock.uid()), progress)) {
            throw new IOException("the SandboxClock " + idOf(clock) + " is too busy to be written");
        }
    }

    @Override
    public boolean writeIfUnchanged(SandboxClock clock, NodeProgress progress) throws IOException {
        return patch(clock, Map.of("resourceVersion", clock.getMetadata().getResourceVersion()), progress);
    }

    private boolean patch(SandboxClock clock, Map<String, String> precondition, NodeProgress progress)
            throws IOException {
        String patch = client.getKubernetesSerialization()
                .asJson(Map.of("metadata", precondition, "status", Map.of("nodes", Map.of(node, progress))));
        try {
            SandboxClock stored =
                    client.resource(clock).subresource("status").patch(PatchContext.of(PatchType.JSON_MERGE), patch);
            newest.computeIfPresent(idOf(clock), (any, known) -> newer(known, stored));
            return true;
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
                return false;
            }
            throw new IOException("cannot write to the SandboxClock " + idOf(clock) + ": " + e.getMessage(), e);
        }
    }

    private static SandboxClock newer(SandboxClock known, SandboxClock other) {
        return known.uid().equals(other.uid()) && versionOf(known) > versionOf(other) ? known : other;
    }

    private static long versionOf(SandboxClock clock) {
        return Long.parseLong(clock.getMetadata().getResourceVersion());
    }

    private static ClockId idOf(SandboxClock clock) {
        return new ClockId(clock.getMetadata().getNamespace(), clock.name());
    }

    @Override
    public void close() {
        informer.close();
    }
}
