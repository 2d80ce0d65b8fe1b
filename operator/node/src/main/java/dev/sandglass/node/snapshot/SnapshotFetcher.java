package dev.sandglass.node.snapshot;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.EngineUnavailableException;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.store.OpenSnapshot;
import dev.sandglass.node.snapshot.store.SnapshotStore;
import io.micrometer.core.instrument.util.NamedThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Gets the data of a snapshot for a pod, and tells the faults that pass from those that do not. */
public final class SnapshotFetcher {
    /** The kubelet gives a sandbox's creation two minutes, and then tries again. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final SnapshotApi api;
    private final SnapshotStore store;
    private final String nodeName;
    private final ExecutorService downloads =
            Executors.newCachedThreadPool(new NamedThreadFactory("snapshot-download"));

    public SnapshotFetcher(SnapshotApi api, SnapshotStore store, String nodeName) {
        this.api = api;
        this.store = store;
        this.nodeName = nodeName;
    }

    /** The namespace is the pod's own, as containerd gave it, so no annotation reaches another's snapshots. */
    SandboxSnapshot find(String namespace, String name, @Nullable String uid) throws IOException {
        Optional<SandboxSnapshot> snapshot = api.get(namespace, name)
                .filter(found -> uid == null || uid.equals(found.getMetadata().getUid()));
        if (snapshot.isEmpty()) {
            String cause = "the namespace " + namespace + " has no SandboxSnapshot " + name;
            throw uid == null ? new IOException(cause) : unavailable(cause + " with the UID " + uid);
        }
        if (SnapshotApi.hasFailed(snapshot.get())) {
            throw unavailable("the SandboxSnapshot " + name + " has failed; capture another");
        }
        return snapshot.get();
    }

    OpenSnapshot open(SandboxSnapshot snapshot) throws IOException {
        SnapshotId id = SnapshotApi.idOf(snapshot);
        Captured data = SnapshotApi.dataOf(snapshot)
                .orElseThrow(() -> new IOException("the SandboxSnapshot " + id.name() + " is not captured yet"));
        String home = snapshot.readStatus().nodeName();
        boolean inBucket = data.storage().equals(Captured.IN_BUCKET);
        if (!inBucket && !nodeName.equals(home)) {
            throw unavailable("the data of snapshot " + id + " is on the node " + home + "; run the pod there");
        }
        if (inBucket && !store.hasBucket()) {
            throw unavailable("the data of snapshot " + id + " is in a bucket, and snapshots.bucket.name is not set");
        }
        try {
            return openInTime(id, data.digest());
        } catch (DataUnavailableException e) {
            api.reportLoss(snapshot, data, Optional.of(Causes.of(e)));
            throw unavailable(Causes.of(e));
        } catch (EngineUnavailableException e) {
            throw new RestoreFailedException(NodeReport.Failure.ENGINE_UNAVAILABLE, Causes.of(e));
        }
    }

    /** A download that takes longer goes on, and a later try finds its copy. */
    @SuppressWarnings("FutureReturnValueIgnored") // The later try meets any failure again.
    private OpenSnapshot openInTime(SnapshotId id, String digest) throws IOException {
        CompletableFuture<OpenSnapshot> opened = new CompletableFuture<>();
        downloads.execute(() -> {
            try {
                opened.complete(store.open(id, digest));
            } catch (IOException | RuntimeException e) {
                opened.completeExceptionally(e);
            }
        });
        try {
            return opened.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (TimeoutException | InterruptedException e) {
            opened.thenAccept(OpenSnapshot::close);
            throw new IOException("the node is still fetching and checking the data of snapshot " + id, e);
        }
    }

    private static RestoreFailedException unavailable(String cause) {
        return new RestoreFailedException(NodeReport.Failure.DATA_UNAVAILABLE, cause);
    }
}
