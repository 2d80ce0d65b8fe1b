package dev.sandglass.node.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sandglass.node.io.FileTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A process on the node. Its start time tells it from a later one with the same number.
 *
 * @param startTicks in clock ticks since boot
 */
public record HostProcess(long pid, long startTicks) {
    private static final int START_TIME_AFTER_NAME = 19;

    /** The process with this number, unless it has ended. */
    public static Optional<HostProcess> find(long pid) {
        try {
            String stat = Files.readString(proc(pid).resolve("stat"), ISO_8859_1);
            // The name, in brackets, may itself hold brackets and spaces.
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            boolean ended = fields[0].equals("Z") || fields[0].equals("X");
            return ended
                    ? Optional.empty()
                    : Optional.of(new HostProcess(pid, Long.parseLong(fields[START_TIME_AFTER_NAME])));
        } catch (IOException ended) {
            return Optional.empty();
        }
    }

    public boolean alive() {
        return find(pid).filter(this::equals).isPresent();
    }

    public List<HostProcess> descendants() {
        List<HostProcess> found = new ArrayList<>();
        for (HostProcess child : children()) {
            found.add(child);
            found.addAll(child.descendants());
        }
        return found;
    }

    private List<HostProcess> children() {
        List<HostProcess> children = new ArrayList<>();
        try {
            for (Path thread : FileTree.list(file("task"))) {
                String pids = FileTree.readIfPresent(thread.resolve("children")).orElse("");
                for (String child : pids.split(" ", -1)) {
                    if (!child.isEmpty()) {
                        find(Long.parseLong(child)).ifPresent(children::add);
                    }
                }
            }
        } catch (IOException | UncheckedIOException ended) {
            return List.of();
        }
        return children;
    }

    /** One of the process's entries under {@code /proc}. */
    public Path file(String name) {
        return proc(pid).resolve(name);
    }

    private static Path proc(long pid) {
        return Path.of("/proc", Long.toString(pid));
    }
}
