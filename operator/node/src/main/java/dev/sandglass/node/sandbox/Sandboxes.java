package dev.sandglass.node.sandbox;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.watch.PodId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The records of this node's sandboxes. Each has a folder, which the launcher uses too. */
public final class Sandboxes {
    private static final Logger LOG = LoggerFactory.getLogger(Sandboxes.class);
    private static final String RECORD = "record.json";

    /** Tells whether a pod still lacks a report that only this record can give. */
    public interface Awaited {
        boolean test(SandboxRecord sandbox) throws IOException;
    }

    private final Path folder;
    private final Host host;
    private final Path launcher;
    private final EngineStore engines;
    private final Map<String, SandboxRecord> records = new ConcurrentHashMap<>();
    private final Map<String, Lock> locks = new ConcurrentHashMap<>();
    private final Set<String> beingCreated = ConcurrentHashMap.newKeySet();
    private final Set<String> enginesWithoutRecord = new HashSet<>();

    private Sandboxes(Path folder, Host host, Path launcher, EngineStore engines) {
        this.folder = folder;
        this.host = host;
        this.launcher = launcher;
        this.engines = engines;
    }

    /** Picks up the sandboxes of earlier agents. */
    public static Sandboxes load(Path folder, Host host, Path launcher, EngineStore engines) throws IOException {
        Sandboxes sandboxes = new Sandboxes(folder, host, launcher, engines);
        for (Path entry : FileTree.list(folder)) {
            try {
                SandboxRecord record = Json.read(Files.readString(entry.resolve(RECORD)), SandboxRecord.class);
                sandboxes.records.put(record.id(), record);
            } catch (IOException e) {
                if (LaunchPlan.isIn(entry)) {
                    LOG.error("Cannot read the record in {}; its sandbox runs on without reports", entry, e);
                    sandboxes.keepEngineOf(entry);
                } else {
                    // It was never accepted: the launcher runs nothing without a plan.
                    FileTree.delete(entry);
                }
            }
        }
        return sandboxes;
    }

    private void keepEngineOf(Path entry) {
        try {
            LaunchPlan.engineIn(entry).ifPresent(enginesWithoutRecord::add);
        } catch (IOException | IllegalArgumentException e) {
            LOG.error("Cannot read the plan in {} either, so the launcher runs no engine for it", entry, e);
        }
    }

    /** Keeps a sandbox from being cleared away until the result is closed, although nothing of it runs yet. */
    public Closeable creating(String id) {
        beingCreated.add(id);
        return () -> beingCreated.remove(id);
    }

    public void save(SandboxRecord record) throws IOException {
        FileTree.replace(Files.createDirectories(folder.resolve(record.id())).resolve(RECORD), Json.write(record));
        records.put(record.id(), record);
    }

    public void save(SandboxRecord record, LaunchPlan plan) throws IOException {
        save(record);
        plan.writeTo(folder.resolve(record.id()));
    }

    public SandboxRecord get(String id) throws IOException {
        SandboxRecord record = records.get(id);
        if (record == null) {
            throw new IOException("the node agent knows no sandbox " + id);
        }
        return record;
    }

    public RestoreMarks marksOf(SandboxRecord record) {
        return new RestoreMarks(folder.resolve(record.id()));
    }

    public PlanExtras extrasOf(SandboxRecord record) {
        return new PlanExtras(folder.resolve(record.id()));
    }

    /** Adds to a report of this sandbox which containers wait for their files. */
    NodeReport withRestoring(SandboxRecord record, NodeReport report) throws IOException {
        return record.origin() == null
                ? report
                : report.withRestoring(
                        marksOf(record).restoring(record.origin().containers()).orElse(null));
    }

    /** Whether a sandbox may still need its checkpoint. */
    public boolean isRestoringMemory(String id) throws IOException {
        if (beingCreated.contains(id)) {
            return true;
        }
        SandboxRecord record = records.get(id);
        return record != null
                && record.origin() != null
                && record.running()
                && marksOf(record).countRestored()
                        <= record.origin().containers().size();
    }

    /** The report that says why a pod will never start, if there is one. */
    public Optional<NodeReport> failureOf(PodId pod) throws IOException {
        for (SandboxRecord record : records.values()) {
            if (!record.pod().equals(pod)) {
                continue;
            }
            Optional<NodeReport.Failure> failure =
                    Optional.ofNullable(record.firstReport()).map(NodeReport::failure);
            if (failure.isEmpty() && record.origin() != null) {
                failure = marksOf(record).failure();
            }
            // The kubelet may have given the pod another sandbox, whose restore begins anew.
            boolean overtaken =
                    failure.filter(NodeReport.Failure::onlyInterrupted).isPresent()
                            && !latestFor(pod.uid()).equals(Optional.of(record));
            if (failure.isPresent() && !overtaken) {
                return Optional.of(NodeReport.failed(record.id(), failure.get()));
            }
        }
        return Optional.empty();
    }

    /** A pod's last sandbox that got its clock. The kubelet makes a new one when the last has died. */
    public Optional<SandboxRecord> latestFor(String podUid) {
        return records.values().stream()
                .filter(record -> record.pod().uid().equals(podUid) && record.sentry() != null)
                .max(Comparator.comparingLong(
                        record -> Objects.requireNonNull(record.sentry()).startTicks()));
    }

    /** Waits for its turn at a sandbox; empty if that has ended. */
    public Optional<RunningSandbox> open(SandboxRecord record) throws IOException {
        if (!record.running()) {
            return Optional.empty();
        }
        Lock lock = locks.computeIfAbsent(record.id(), id -> new ReentrantLock(true));
        GuestClock clock = clockOf(record);
        Suspension suspension =
                new Suspension(host, launcher, Path.of(record.runscRoot()), folder.resolve(record.id()));
        lock.lock();
        return Optional.of(new RunningSandbox(record, clock, suspension, lock));
    }

    /** Without waiting for its turn. */
    GuestClock clockOf(SandboxRecord record) throws IOException {
        return GuestClock.of(
                Objects.requireNonNull(record.sentry()), engineOf(record).controlAddress());
    }

    public Engine engineOf(SandboxRecord record) throws IOException {
        return engines.find(record.engine())
                .orElseThrow(() -> new IOException("engine " + record.engine() + " is missing from the node"));
    }

    public Set<String> enginesInUse() {
        return Stream.concat(records.values().stream().map(SandboxRecord::engine), enginesWithoutRecord.stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    public List<SandboxRecord> running() {
        return records.values().stream().filter(SandboxRecord::running).toList();
    }

    /** Clears away each sandbox that has ended, whose containers are all deleted, and that nobody waits to hear of. */
    public void forgetEnded(Awaited isAwaited) throws IOException {
        for (String id : List.copyOf(records.keySet())) {
            // In this order: a creation saves its record before it ends.
            SandboxRecord record = beingCreated.contains(id) ? null : records.get(id);
            if (record != null && !record.running() && !isAwaited.test(record) && !isKnownToRuntime(record)) {
                // A creation that fails leaves runsc's lock and socket.
                for (Path file : runscFilesOf(record)) {
                    Files.deleteIfExists(file);
                }
                FileTree.delete(folder.resolve(id));
                records.remove(id);
                locks.remove(id);
            }
        }
    }

    private boolean isKnownToRuntime(SandboxRecord record) throws IOException {
        // runsc saves no state until it has created the sandbox, which may still be waiting for an agent that has died.
        return (record.sentry() == null && Files.exists(host.file(Path.of(record.bundle()))))
                || runscFilesOf(record).stream()
                        .anyMatch(file -> file.toString().endsWith(".state"));
    }

    private List<Path> runscFilesOf(SandboxRecord record) throws IOException {
        Pattern own = Pattern.compile(".*[:-]" + Pattern.quote(record.id()) + "\\.(state|lock|sock)");
        return FileTree.list(host.file(Path.of(record.runscRoot()))).stream()
                .filter(file -> own.matcher(file.toString()).matches())
                .toList();
    }
}
