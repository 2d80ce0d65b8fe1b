package dev.sandglass.node.snapshot;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.sandbox.LaunchPlan;
import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.RestoreMarks;
import dev.sandglass.node.sandbox.SandboxRecord;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.snapshot.files.FileSnapshots;
import dev.sandglass.node.snapshot.files.GuestContainer;
import dev.sandglass.node.snapshot.memory.Checkpoint;
import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import dev.sandglass.node.snapshot.store.OpenSnapshot;
import dev.sandglass.node.watch.PodId;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's part in starting a pod from a snapshot. {@code restore.c} is the other side. */
public final class Restores {
    private static final Logger LOG = LoggerFactory.getLogger(Restores.class);

    /** A container that fails to start is not always tried again. */
    private static final Duration PATIENCE = Duration.ofSeconds(80);

    private final SnapshotFetcher fetcher;
    private final Sandboxes sandboxes;
    private final PodReconciler pods;
    private final Containers containers;
    private final FileSnapshots files;
    private final Path folder;
    private final Map<String, OpenSnapshot> beingRead = new ConcurrentHashMap<>();

    /**
     * The restores of one node.
     *
     * @param folder for the re-timed state files, which last until their sandbox runs
     */
    public Restores(
            SnapshotFetcher fetcher,
            Sandboxes sandboxes,
            PodReconciler pods,
            Containers containers,
            FileSnapshots files,
            Path folder) {
        this.fetcher = fetcher;
        this.sandboxes = sandboxes;
        this.pods = pods;
        this.containers = containers;
        this.files = files;
        this.folder = folder;
    }

    /** Before a sandbox is created. The kubelet tries again after any refusal, so a permanent one is given again at once. */
    public Restore begin(PodId podId, String name, @Nullable String uid) throws IOException {
        Pod pod = pods.fetch(podId);
        refuseAfter(NodeReport.fromAnnotations(pod.getMetadata().getAnnotations()));
        refuseAfter(sandboxes.failureOf(podId));
        SandboxSnapshot snapshot = fetcher.find(podId.namespace(), name, uid);
        OpenSnapshot opened = fetcher.open(snapshot);
        try {
            CaptureFacts facts = CaptureFacts.read(opened.facts());
            requireContainers(pod, facts);
            return new Restore(SnapshotApi.idOf(snapshot), opened, facts);
        } catch (IOException | RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    private static void refuseAfter(Optional<NodeReport> report) throws RestoreFailedException {
        Optional<NodeReport.Failure> failure =
                report.map(NodeReport::failure).filter(Predicate.not(NodeReport.Failure::onlyInterrupted));
        if (failure.isPresent()) {
            throw new RestoreFailedException(
                    failure.get().reason(), failure.get().message());
        }
    }

    private static void requireContainers(Pod pod, CaptureFacts facts) throws RestoreFailedException {
        Set<String> longRunning = Containers.longRunningIn(pod);
        int all = pod.getSpec().getInitContainers().size()
                + pod.getSpec().getContainers().size();
        if (!longRunning.containsAll(facts.containers())) {
            throw failed("the snapshot holds the containers " + new TreeSet<>(facts.containers()) + " and the pod has "
                    + longRunning + "; give it the same names");
        }
        if (facts.type() == SnapshotType.MEMORY && all != facts.containers().size()) {
            throw failed("a pod that restores memory can have no containers but " + new TreeSet<>(facts.containers())
                    + "; remove the others, and its init containers");
        }
    }

    /** Once the sandbox's clock is set. */
    public LaunchPlan.Start arrange(
            Restore restore, String sandboxId, String hostName, GuestClock clock, boolean continues)
            throws IOException {
        CaptureFacts facts = restore.facts();
        if (facts.type() == SnapshotType.FILESYSTEM) {
            return new LaunchPlan.FromFiles();
        }
        OpenSnapshot opened = restore.handOn();
        beingRead.put(sandboxId, opened);
        Path retimed = Files.createDirectories(folder).resolve(sandboxId);
        try {
            Duration shift = continues
                    ? Duration.ZERO
                    : clock.state().line().offset().minus(facts.offsetOfMemory(opened.folder()));
            clock.expectRestore(Checkpoint.retime(opened.folder(), retimed, shift.toNanos(), hostName), facts.shift());
        } catch (StateFileException e) {
            throw failed(Causes.of(e));
        }
        opened.linkInto(retimed);
        return new LaunchPlan.FromMemory(retimed, facts.containers().size() + 1);
    }

    /** Before a container is created: makes its command wait for {@link #fill}, if it has saved files. */
    public void prepare(SandboxRecord sandbox, String id, Path bundle) throws IOException {
        refuseAfter(sandboxes.failureOf(sandbox.pod()));
        GuestContainer container = containers.one(sandbox, id, bundle);
        String name = containers.nameOf(container);
        if (!originOf(sandbox).containers().contains(name)) {
            return;
        }
        try {
            open(sandbox).close();
            files.prepareRestore(container);
        } catch (RestoreFailedException gone) {
            if (!sandboxes.marksOf(sandbox).wasFilled(name)) {
                throw fail(sandbox, gone);
            }
            LOG.warn(
                    "Container {} of pod {} restarts from its bare image: {}",
                    name,
                    sandbox.pod().key(),
                    gone.getMessage());
        }
    }

    /** After a container has been started. */
    public void fill(SandboxRecord sandbox, String id, Path bundle) throws IOException {
        GuestContainer container = containers.one(sandbox, id, bundle);
        String name = containers.nameOf(container);
        Closeable waiting = sandboxes.marksOf(sandbox).markWaiting(name);
        try (waiting) {
            if (files.awaitsRestore(container)) {
                pods.sandboxChanged(sandbox.pod());
                putFiles(sandbox, container, name);
            }
        } finally {
            pods.sandboxChanged(sandbox.pod());
        }
    }

    private void putFiles(SandboxRecord sandbox, GuestContainer container, String name) throws IOException {
        try (OpenSnapshot opened = open(sandbox)) {
            files.restore(container, CaptureFacts.archiveIn(opened.folder(), name));
            sandboxes.marksOf(sandbox).markFilled(name);
        } catch (IOException e) {
            // The kubelet tries a restart again, as it does a start that was cut short. The launcher asks the next
            // agent.
            RestoreMarks marks = sandboxes.marksOf(sandbox);
            if (marks.wasFilled(name)
                    || marks.wasSignalled(container.id())
                    || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            throw fail(
                    sandbox,
                    e instanceof RestoreFailedException known
                            ? known
                            : failed("cannot restore the files of the container " + name + ": " + Causes.of(e)));
        }
    }

    private OpenSnapshot open(SandboxRecord sandbox) throws IOException {
        SandboxRecord.Origin origin = originOf(sandbox);
        return Retries.within(
                PATIENCE,
                IOException.class,
                () -> fetcher.open(fetcher.find(sandbox.pod().namespace(), origin.name(), origin.uid())));
    }

    private static SandboxRecord.Origin originOf(SandboxRecord sandbox) throws IOException {
        if (sandbox.origin() == null) {
            throw new IOException("the sandbox " + sandbox.id() + " restores no snapshot");
        }
        return sandbox.origin();
    }

    /** Records a failure, and tells the pod before its containers' states can. */
    public RestoreFailedException fail(SandboxRecord sandbox, RestoreFailedException failure) throws IOException {
        sandboxes.save(sandbox.failed(failure.failure()));
        pods.reportFailure(sandbox.pod());
        return failure;
    }

    private static RestoreFailedException failed(String cause) {
        return new RestoreFailedException(NodeReport.Failure.RESTORE_FAILED, cause);
    }

    /** Lets go of what no sandbox is still reading. */
    void tidy() throws IOException {
        Set<String> ids = new HashSet<>(beingRead.keySet());
        FileTree.list(folder).forEach(retimed -> ids.add(retimed.getFileName().toString()));
        for (String id : ids) {
            if (!sandboxes.isRestoringMemory(id)) {
                Optional.ofNullable(beingRead.remove(id)).ifPresent(OpenSnapshot::close);
                FileTree.delete(folder.resolve(id));
            }
        }
    }
}
