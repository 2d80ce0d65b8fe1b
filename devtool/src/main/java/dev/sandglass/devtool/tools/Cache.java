package dev.sandglass.devtool.tools;

import dev.sandglass.devtool.host.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Folders that are filled once and then shared by every clone on the machine. */
public final class Cache {
    /** A file lock keeps other processes out, but throws at a second thread of this one. */
    private static final Map<Path, Object> MONITORS = new ConcurrentHashMap<>();

    private final Path root;

    public Cache(Path root) {
        this.root = root.toAbsolutePath();
    }

    public static Cache ofUser() {
        String configured = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return new Cache((configured.isEmpty() ? Path.of(home, ".cache") : Path.of(configured)).resolve("sandglass"));
    }

    /** Fills an empty folder. */
    public interface Filler {
        void fill(Path folder) throws IOException;
    }

    /** The folder of that name, filled first if it never was. A filling that fails or is killed leaves no entry. */
    public Path entry(String name, Filler filler) throws IOException {
        Path entry = root.resolve(name);
        if (Files.isDirectory(entry)) {
            return entry;
        }
        synchronized (MONITORS.computeIfAbsent(entry, key -> new Object())) {
            Path lockFile = Disk.withParents(root.resolve(name + ".lock"));
            try (FileChannel lock = FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                if (!Files.isDirectory(entry)) {
                    Path partial = root.resolve(name + ".partial");
                    Disk.deleteTree(partial);
                    filler.fill(Files.createDirectory(partial));
                    Files.move(partial, entry);
                }
            }
        }
        return entry;
    }
}
