package dev.sandglass.node.snapshot;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.snapshot.CaptureOrder;
import dev.sandglass.api.snapshot.CaptureReport;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.RunningSandbox;
import dev.sandglass.node.sandbox.SandboxRecord;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.sandbox.Suspension;
import dev.sandglass.node.snapshot.data.CaptureGuard;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import dev.sandglass.node.snapshot.data.TooLargeException;
import dev.sandglass.node.snapshot.files.ArchiveTooLargeException;
import dev.sandglass.node.snapshot.files.FileSnapshots;
import dev.sandglass.node.snapshot.memory.CheckpointWriter;
import dev.sandglass.node.snapshot.memory.NotRestorableException;
import dev.sandglass.node.snapshot.store.SnapshotStore;
import dev.sandglass.node.snapshot.store.StagedSnapshot;
import dev.sandglass.node.watch.PodId;
import io.fabric8.kubernetes.api.model.Pod;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out an order for a capture, once, however often it is asked. */
public final class Capturer {
    private static final Logger LOG = LoggerFactory.getLogger(Capturer.class);

    /** A stopping sandbox stays paused meanwhile, so a fault must not be waited out for long. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final SnapshotStore store;
    private final Sandboxes sandboxes;
    private final PodReconciler pods;
    private final FilesystemCapture filesystem;
    private final MemoryCapture memory;
    private final MeterRegistry metrics;

    public Capturer(
            SnapshotStore store,
            Sandboxes sandboxes,
            PodReconciler pods,
            Containers containers,
            FileSnapshots files,
            CheckpointWriter checkpoints,
            MeterRegistry metrics) {
        this.store = store;
        this.sandboxes = sandboxes;
        this.pods = pods;
        this.filesystem = new FilesystemCapture(containers, files);
        this.memory = new MemoryCapture(containers, checkpoints);
        this.metrics = metrics;
    }

    /** Fails only when the agent is stopping, which leaves the order to the next one. */
    CaptureReport fulfil(SnapshotId id, CaptureOrder order, CaptureGuard wanted) throws InterruptedIOException {
        Timer.Sample sample = Timer.start(metrics);
        String outcome = "Captured";
        try {
            Optional<StoredSnapshot> earlier = Retries.within(PATIENCE, IOException.class, () -> store.find(id));
            StoredSnapshot stored = earlier.isPresent() ? earlier.get() : capture(id, order, wanted);
            LOG.info("Snapshot {} holds {} bytes of pod {}", id, stored.sizeBytes(), order.podName());
            return new CaptureReport(CaptureFacts.describe(stored), null);
        } catch (IOException | RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw Deadline.interrupted();
            }
            LOG.warn("Snapshot {} has failed: {}", id, Causes.of(e));
            outcome = reasonFor(e);
            return new CaptureReport(null, new NodeReport.Failure(outcome, Causes.shortened(Causes.of(e))));
        } finally {
            sample.stop(metrics.timer("sandglass.agent.captures", "outcome", outcome));
        }
    }

    private static String reasonFor(Exception failure) {
        if (failure instanceof TooLargeException || failure instanceof ArchiveTooLargeException) {
            return NodeReport.Failure.TOO_LARGE;
        }
        return failure instanceof NotRestorableException
                ? NodeReport.Failure.NOT_RESTORABLE
                : NodeReport.Failure.CAPTURE_FAILED;
    }

    private StoredSnapshot capture(SnapshotId id, CaptureOrder order, CaptureGuard wanted) throws IOException {
        PodId podId = new PodId(id.namespace(), order.podName(), order.podUid());
        SandboxRecord record = sandboxes
                .latestFor(podId.uid())
                .filter(found -> found.pod().equals(podId))
                .orElseThrow(() -> new IOException("the pod was deleted, or has lost its sandbox"));
        Engine engine = sandboxes.engineOf(record);
        try (StagedSnapshot staged = Retries.within(PATIENCE, IOException.class, () -> store.begin(id))) {
            CaptureFacts facts = Retries.within(
                    PATIENCE, Suspension.HeldException.class, () -> save(record, engine, order, staged, wanted));
            Engine toKeep = order.type() == SnapshotType.MEMORY ? engine : null;
            return Retries.within(PATIENCE, IOException.class, () -> staged.commit(facts.toMap(), toKeep));
        }
    }

    private CaptureFacts save(
            SandboxRecord record, Engine engine, CaptureOrder order, StagedSnapshot staged, CaptureGuard wanted)
            throws IOException {
        Pod pod = pods.fetch(record.pod());
        // Some of its containers may have ended already.
        if (pod.isMarkedForDeletion()) {
            throw new IOException("the pod was deleted before it was captured");
        }
        try (RunningSandbox sandbox =
                sandboxes.open(record).orElseThrow(() -> new IOException("the sandbox has ended"))) {
            sandbox.suspension().requireSettled();
            CaptureSource source = new CaptureSource(pod, sandbox, engine, sandboxes.extrasOf(record));
            Closeable commands = sandbox.suspension().holdBackCommands();
            try (commands) {
                return order.type() == SnapshotType.MEMORY
                        ? memory.run(source, staged)
                        : filesystem.run(source, modeOf(order), staged, wanted);
            } catch (IOException e) {
                throw explained(e, record);
            }
        } finally {
            pods.sandboxChanged(record.pod());
        }
    }

    /** The end of the source cuts off whatever step is under way, and that step's own words would suggest damage. */
    private IOException explained(IOException failure, SandboxRecord source) {
        if (pods.isDeleted(source.pod())) {
            return new IOException("the source's pod was deleted during the capture", failure);
        }
        return source.running()
                ? failure
                : new IOException("the source's sandbox crashed or ran out of memory during the capture", failure);
    }

    private static @Nullable PauseMode modeOf(CaptureOrder order) {
        return Arrays.stream(PauseMode.values())
                .filter(mode -> mode.text().equals(order.pause()))
                .findFirst()
                .orElse(null);
    }
}
