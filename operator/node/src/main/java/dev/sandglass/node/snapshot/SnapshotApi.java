package dev.sandglass.node.snapshot;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.snapshot.CaptureReport;
import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.WantedSnapshots;
import io.fabric8.kubernetes.api.model.DefaultKubernetesResourceList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the agent reads and writes of snapshots at the API server itself, past any cache. */
public final class SnapshotApi implements WantedSnapshots {
    private static final String ALL = "/apis/" + HasMetadata.getApiVersion(SandboxSnapshot.class) + "/"
            + HasMetadata.getPlural(SandboxSnapshot.class);
    private static final String PAGE = "100";
    private static final int FEW_ENOUGH_TO_ASK = 10;

    private final KubernetesClient client;

    public SnapshotApi(KubernetesClient client) {
        this.client = client;
    }

    static SnapshotId idOf(SandboxSnapshot snapshot) {
        ObjectMeta metadata = snapshot.getMetadata();
        return new SnapshotId(metadata.getNamespace(), metadata.getName(), metadata.getUid());
    }

    static Optional<Captured> dataOf(SandboxSnapshot snapshot) {
        return hasFailed(snapshot) ? Optional.empty() : snapshot.report().map(CaptureReport::captured);
    }

    static boolean hasFailed(SandboxSnapshot snapshot) {
        return snapshot.readStatus().phase() == SnapshotPhase.FAILED;
    }

    SharedIndexInformer<SandboxSnapshot> informerFor(String nodeName) {
        return client.resources(SandboxSnapshot.class)
                .inAnyNamespace()
                .withLabelSelector(capturedBy(nodeName))
                .withLimit(ServerLists.INFORMER_PAGE)
                .runnableInformer(0);
    }

    /** How many snapshots have their only copy on a node. */
    public long countStoredOn(String nodeName) {
        return list(Map.of("labelSelector", capturedBy(nodeName))).getItems().stream()
                .flatMap(snapshot -> dataOf(snapshot).stream())
                .filter(data -> data.storage().equals(Captured.ON_NODE))
                .count();
    }

    private static String capturedBy(String nodeName) {
        return Names.NODE_LABEL + "=" + Names.nodeLabelValue(nodeName);
    }

    private KubernetesResourceList<SandboxSnapshot> list(Map<String, String> query) {
        return ServerLists.get(
                client, ALL, query, new TypeReference<DefaultKubernetesResourceList<SandboxSnapshot>>() {});
    }

    Optional<SandboxSnapshot> get(String namespace, String name) {
        return Optional.ofNullable(resource(namespace, name).get());
    }

    Optional<SandboxSnapshot> get(SnapshotId id) {
        return get(id.namespace(), id.name()).filter(snapshot -> idOf(snapshot).equals(id));
    }

    /** The data of a failed snapshot is not wanted. */
    @Override
    public boolean isWanted(SnapshotId id) {
        return get(id).filter(snapshot -> !hasFailed(snapshot)).isPresent();
    }

    /** One listing clears most of many, so that a sweep does not ask about each. */
    @Override
    public Set<SnapshotId> unwantedOf(Collection<SnapshotId> ids) throws IOException {
        Set<SnapshotId> doubtful = new HashSet<>(ids);
        String next = "";
        while (doubtful.size() > FEW_ENOUGH_TO_ASK) {
            KubernetesResourceList<SandboxSnapshot> page = list(Map.of("limit", PAGE, "continue", next));
            page.getItems().stream()
                    .filter(snapshot -> !hasFailed(snapshot))
                    .map(SnapshotApi::idOf)
                    .forEach(doubtful::remove);
            next = page.getMetadata().getContinue();
            if (next == null || next.isEmpty()) {
                break;
            }
        }
        return WantedSnapshots.super.unwantedOf(doubtful);
    }

    void report(SnapshotId id, CaptureReport report) {
        // A merge patch removes only what it sets to null. The uid keeps it off a later snapshot of the same name.
        Map<String, @Nullable Object> fields = new HashMap<>();
        fields.put("captured", report.captured());
        fields.put("failure", report.failure());
        resource(id.namespace(), id.name())
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        Json.write(Map.of("metadata", Map.of("uid", id.uid()), "status", Map.of("report", fields))));
    }

    /** Says why a captured snapshot's data is lost, or that it is not, unless the snapshot says so already. */
    void reportLoss(SandboxSnapshot snapshot, Captured data, Optional<String> cause) {
        CaptureReport report = new CaptureReport(
                data,
                cause.map(words -> new NodeReport.Failure(NodeReport.Failure.DATA_UNAVAILABLE, Causes.shortened(words)))
                        .orElse(null));
        if (snapshot.report().map(CaptureReport::failure).isPresent() != cause.isPresent()) {
            report(idOf(snapshot), report);
        }
    }

    private Resource<SandboxSnapshot> resource(String namespace, String name) {
        return client.resources(SandboxSnapshot.class).inNamespace(namespace).withName(name);
    }
}
