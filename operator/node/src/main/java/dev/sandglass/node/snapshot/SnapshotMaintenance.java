package dev.sandglass.node.snapshot;

import dev.sandglass.api.snapshot.CaptureReport;
import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.EngineUnavailableException;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.store.SnapshotStore;
import dev.sandglass.node.watch.PeriodicTasks;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks whether the data of this node's snapshots is still there, and sweeps. A slow bucket delays nothing else. */
public final class SnapshotMaintenance implements AutoCloseable {
    private static final Duration ON_NODE = Duration.ofSeconds(20);
    private static final Duration IN_BUCKET = Duration.ofMinutes(10);

    private final SnapshotApi api;
    private final SnapshotReconciler snapshots;
    private final SnapshotStore store;
    private final Restores restores;
    private final PeriodicTasks tasks = new PeriodicTasks(ON_NODE);

    public SnapshotMaintenance(SnapshotApi api, SnapshotReconciler snapshots, SnapshotStore store, Restores restores) {
        this.api = api;
        this.snapshots = snapshots;
        this.store = store;
        this.restores = restores;
    }

    public void start() {
        tasks.repeat("clean-up after restores", ON_NODE, restores::tidy);
        tasks.repeat("check of the node's snapshots", ON_NODE, () -> check(Captured.ON_NODE));
        tasks.repeat("sweep of the node's snapshots", ON_NODE, this::sweepNode);
        tasks.repeat("check of the bucket's snapshots", IN_BUCKET, () -> check(Captured.IN_BUCKET));
        tasks.repeat("sweep of the bucket", IN_BUCKET, () -> store.sweepBucket(api));
    }

    private void sweepNode() throws IOException {
        Set<SnapshotId> wanted = snapshots.known().stream()
                .filter(snapshot -> !SnapshotApi.hasFailed(snapshot))
                .map(SnapshotApi::idOf)
                .collect(Collectors.toSet());
        store.sweepNode(id -> wanted.contains(id) || api.isWanted(id));
    }

    private void check(String storage) throws IOException {
        for (SandboxSnapshot snapshot : snapshots.known()) {
            Optional<Captured> data =
                    SnapshotApi.dataOf(snapshot).filter(found -> found.storage().equals(storage));
            if (data.isPresent()) {
                api.reportLoss(snapshot, data.get(), lossOf(snapshot, data.get()));
            }
        }
    }

    private Optional<String> lossOf(SandboxSnapshot snapshot, Captured data) throws IOException {
        SnapshotId id = SnapshotApi.idOf(snapshot);
        Optional<String> problem =
                store.problem(id, data.digest(), data.storage().equals(Captured.IN_BUCKET));
        if (problem.isPresent() || snapshot.report().map(CaptureReport::failure).isEmpty()) {
            return problem;
        }
        // A restore has found damage that the sizes do not show, so only reading everything can show that it is fixed.
        try {
            store.verify(id, data.digest());
            return Optional.empty();
        } catch (DataUnavailableException | EngineUnavailableException e) {
            return Optional.of(Causes.of(e));
        }
    }

    @Override
    public void close() {
        tasks.close();
    }
}
