package dev.sandglass.node.engine;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The node's engines, each in a folder named for its digest. */
public final class EngineStore {
    private static final String DESCRIPTION = "engine.json";
    private static final Pattern VERSION = Pattern.compile("runsc version (\\S+)");
    private static final Duration VERSION_TIMEOUT = Duration.ofSeconds(30);

    /** The part of an engine that its programs do not tell. */
    record Description(String version, long controlAddress) {}

    /** Puts an engine's files into an empty folder. */
    public interface Delivery {
        void into(Path folder) throws IOException;
    }

    private final Path folder;
    private final Host host;
    private final List<String> held = new ArrayList<>();
    private final Set<Path> arriving = new HashSet<>();

    public EngineStore(Path folder, Host host) {
        this.folder = folder;
        this.host = host;
    }

    /** Copies a stock gVisor and grafts the hook onto the copy. The same source gives the same engine. */
    public synchronized Engine build(EngineSource source, byte[] hook) throws IOException {
        return find(build(source, hook, Graft.REVISION, any -> true)).orElseThrow();
    }

    /** Returns the digest of the result, and keeps it only if that is wanted. */
    synchronized String build(EngineSource source, byte[] hook, int revision, Predicate<String> isWanted)
            throws IOException {
        Path staged = folder.resolve("draft");
        FileTree.delete(staged);
        try {
            for (Map.Entry<String, Path> file : source.files().entrySet()) {
                Path copy = staged.resolve(file.getKey());
                Files.createDirectories(copy.getParent());
                Files.copy(file.getValue(), copy);
                Files.setPosixFilePermissions(copy, FileTree.EXECUTABLE);
            }
            long controlAddress = graft(source, staged, hook, revision);
            FileTree.replace(staged.resolve(DESCRIPTION), Json.write(new Description(version(staged), controlAddress)));
            String digest = Digests.ofTree(staged);
            if (isWanted.test(digest)) {
                keep(staged, digest);
            }
            return digest;
        } finally {
            FileTree.delete(staged);
            // Only a collection ends the graft's mapping, which holds 20 MiB of memory and the deleted draft.
            System.gc();
        }
    }

    private static long graft(EngineSource source, Path staged, byte[] hook, int revision) throws IOException {
        try {
            return Graft.apply(staged.resolve(source.sentry()), hook, revision);
        } catch (UnsupportedEngineException e) {
            String part = source.sentry().equals(EngineSource.RUNSC) ? "" : source.sentry() + " beside ";
            throw new UnsupportedEngineException(
                    "cannot give a clock to " + part + source.name() + ": " + e.getMessage()
                            + ". Install a gVisor release for x86-64, with its folder gvisor-bin if it has one, or set agent.runsc=image");
        }
    }

    private String version(Path engine) throws IOException {
        String printed = host.run(
                VERSION_TIMEOUT, List.of(engine.resolve(EngineSource.RUNSC).toString(), "--version"));
        Matcher version = VERSION.matcher(printed);
        if (!version.find()) {
            throw new UnsupportedEngineException("`runsc --version` names no version: " + printed);
        }
        return version.group(1);
    }

    /** Takes in an engine that another node built. Files that do not have its digest are dropped, and never run. */
    public Optional<Engine> receive(String digest, Delivery delivery) throws IOException {
        Path staged = folder.resolve("arriving-" + UUID.randomUUID());
        synchronized (this) {
            arriving.add(staged);
        }
        try {
            delivery.into(Files.createDirectories(staged));
            if (!Digests.ofTree(staged).equals(digest)) {
                return Optional.empty();
            }
            for (Path file : FileTree.filesUnder(staged)) {
                Files.setPosixFilePermissions(
                        file, file.endsWith(DESCRIPTION) ? FileTree.READABLE : FileTree.EXECUTABLE);
            }
            return Optional.of(keep(staged, digest));
        } finally {
            synchronized (this) {
                arriving.remove(staged);
                FileTree.delete(staged);
            }
        }
    }

    /** Shields an engine from {@link #retain}, even one that is yet to come, until as many calls of {@link #release}. */
    public synchronized void hold(String digest) {
        held.add(digest);
    }

    public synchronized void release(String digest) {
        held.remove(digest);
    }

    private synchronized Engine keep(Path staged, String digest) throws IOException {
        Path kept = folderOf(digest);
        if (!Files.exists(kept)) {
            FileTree.sync(staged);
            Files.move(staged, kept, StandardCopyOption.ATOMIC_MOVE);
        }
        return find(digest).orElseThrow();
    }

    public Optional<Engine> find(String digest) throws IOException {
        Path engine = folderOf(digest);
        Optional<String> text = FileTree.readIfPresent(engine.resolve(DESCRIPTION));
        if (text.isEmpty()) {
            return Optional.empty();
        }
        Description description = Json.read(text.get(), Description.class);
        return Optional.of(new Engine(engine, digest, description.version(), description.controlAddress()));
    }

    /** Deletes every engine but those with these digests and those that are held. */
    public synchronized void retain(Set<String> digests) throws IOException {
        Set<Path> needed = new HashSet<>(arriving);
        for (String digest : held) {
            needed.add(folderOf(digest));
        }
        for (String digest : digests) {
            needed.add(folderOf(digest));
        }
        for (Path engine : FileTree.list(folder)) {
            if (!needed.contains(engine)) {
                // First out of its name, so that a crash leaves no half engine to be found.
                Path discarded = folder.resolve("discarded");
                if (!engine.equals(discarded)) {
                    FileTree.delete(discarded);
                    Files.move(engine, discarded, StandardCopyOption.ATOMIC_MOVE);
                }
                FileTree.delete(discarded);
            }
        }
    }

    private Path folderOf(String digest) throws IOException {
        return folder.resolve(Digests.hexOf(digest));
    }
}
