package dev.sandglass.node.sandbox;

import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.HostClock;
import dev.sandglass.node.host.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The records of this node's sandboxes. Each has a folder, which the launcher reads too. */
public final class Sandboxes {
    private static final Logger LOG = LoggerFactory.getLogger(Sandboxes.class);
    private static final String RECORD = "record.json";
    private static final String PLAN = "plan";

    private final Path folder;
    private final Host host;
    private final HostClock hostClock;
    private final EngineStore engines;
    private final Map<String, SandboxRecord> records = new ConcurrentHashMap<>();
    private final Set<String> beingCreated = ConcurrentHashMap.newKeySet();

    private Sandboxes(Path folder, Host host, HostClock hostClock, EngineStore engines) {
        this.folder = folder;
        this.host = host;
        this.hostClock = hostClock;
        this.engines = engines;
    }

    /** Picks up the sandboxes of earlier agents. */
    public static Sandboxes load(Path folder, Host host, HostClock hostClock, EngineStore engines) throws IOException {
        Sandboxes sandboxes = new Sandboxes(folder, host, hostClock, engines);
        for (Path entry : FileTree.list(folder)) {
            try {
                SandboxRecord record = Json.read(Files.readString(entry.resolve(RECORD)), SandboxRecord.class);
                sandboxes.records.put(record.id(), record);
            } catch (NoSuchFileException neverAccepted) {
                FileTree.delete(entry);
            } catch (IOException e) {
                LOG.error("Cannot read the record in {}; its sandbox runs on without reports", entry, e);
            }
        }
        return sandboxes;
    }

    /** Keeps a sandbox from being cleared away until the result is closed, although nothing of it runs yet. */
    public Closeable creating(String id) {
        beingCreated.add(id);
        return () -> beingCreated.remove(id);
    }

    public void save(SandboxRecord record) throws IOException {
        Path own = Files.createDirectories(folder.resolve(record.id()));
        FileTree.replace(own.resolve(RECORD), Json.write(record));
        FileTree.replace(own.resolve(PLAN), LaunchPlan.of(record, engineOf(record)));
        records.put(record.id(), record);
    }

    /** The sandbox that runs a pod now. The kubelet makes a new one when the last has died. */
    Optional<SandboxRecord> runningFor(PodId pod) {
        return records.values().stream()
                .filter(record -> record.pod().equals(pod) && record.running())
                .max(Comparator.comparingLong(
                        record -> Objects.requireNonNull(record.sentry()).startTicks()));
    }

    GuestClock clockOf(SandboxRecord record) throws IOException {
        return GuestClock.of(
                Objects.requireNonNull(record.sentry()), engineOf(record).controlAddress(), hostClock);
    }

    private Engine engineOf(SandboxRecord record) throws IOException {
        return engines.find(record.engine())
                .orElseThrow(() -> new IOException("engine " + record.engine() + " is missing from the node"));
    }

    public Set<String> enginesInUse() {
        return records.values().stream().map(SandboxRecord::engine).collect(Collectors.toUnmodifiableSet());
    }

    public long countRunning() {
        return records.values().stream().filter(SandboxRecord::running).count();
    }

    /** Clears away each sandbox that has ended and whose containers the launcher has all deleted. */
    public void forgetEnded() throws IOException {
        for (String id : List.copyOf(records.keySet())) {
            // In this order: a creation saves its record before it ends.
            SandboxRecord record = beingCreated.contains(id) ? null : records.get(id);
            if (record != null && !record.running() && !hasContainers(record)) {
                FileTree.delete(folder.resolve(id));
                records.remove(id);
            }
        }
    }

    private boolean hasContainers(SandboxRecord record) throws IOException {
        return FileTree.list(host.file(Path.of(record.runscRoot()))).stream()
                .anyMatch(file -> file.toString().endsWith(record.id() + ".state"));
    }
}
