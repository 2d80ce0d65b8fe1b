package dev.sandglass.node.snapshot;

import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.store.SnapshotStore;
import dev.sandglass.node.watch.Informers;
import dev.sandglass.node.watch.WorkQueue;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.util.List;

/** Captures the snapshots that are ordered of this node, and frees the data of those that are deleted or have failed. */
public final class SnapshotReconciler implements AutoCloseable {
    private static final int WORKERS = 4;

    private final SnapshotApi api;
    private final String nodeName;
    private final SnapshotStore store;
    private final Capturer capturer;
    private final WorkQueue<SnapshotId> queue = new WorkQueue<>(WORKERS, this::reconcile);
    private final SharedIndexInformer<SandboxSnapshot> snapshots;

    public SnapshotReconciler(SnapshotApi api, String nodeName, SnapshotStore store, Capturer capturer) {
        this.api = api;
        this.nodeName = nodeName;
        this.store = store;
        this.capturer = capturer;
        this.snapshots = api.informerFor(nodeName);
    }

    public void start() {
        Informers.start(snapshots, snapshot -> queue.add(SnapshotApi.idOf(snapshot)));
    }

    public boolean isWatching() {
        return snapshots.isWatching();
    }

    /** This node's snapshots, as last seen. */
    List<SandboxSnapshot> known() {
        return snapshots.getStore().list();
    }

    private void reconcile(SnapshotId id) throws IOException {
        SandboxSnapshot cached = snapshots.getStore().getByKey(id.toString());
        if (cached != null && SnapshotApi.idOf(cached).equals(id) && !SnapshotApi.hasFailed(cached) && !isDue(cached)) {
            return;
        }
        // The cache may lack the report that was just written, and a label can be removed from a snapshot that lives.
        SandboxSnapshot snapshot = api.get(id).orElse(null);
        if (snapshot == null || SnapshotApi.hasFailed(snapshot)) {
            store.remove(id);
        } else if (isDue(snapshot)) {
            api.report(id, capturer.fulfil(id, snapshot.order().orElseThrow(), () -> requireWanted(id)));
        }
    }

    private void requireWanted(SnapshotId id) throws IOException {
        SandboxSnapshot cached = snapshots.getStore().getByKey(id.toString());
        if ((cached == null || !SnapshotApi.idOf(cached).equals(id)) && !api.isWanted(id)) {
            throw new IOException("the SandboxSnapshot was deleted");
        }
    }

    private boolean isDue(SandboxSnapshot snapshot) {
        return snapshot.order().isPresent()
                && snapshot.report().isEmpty()
                && nodeName.equals(snapshot.readStatus().nodeName());
    }

    @Override
    public void close() {
        snapshots.close();
        queue.close();
    }
}
