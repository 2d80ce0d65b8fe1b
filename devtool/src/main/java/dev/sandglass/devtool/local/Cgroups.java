package dev.sandglass.devtool.local;

import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Poll;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One cluster's cgroup in every hierarchy, v1 or v2. Every process of the cluster is below it from its first moment, so
 * it is also the record of what there is to end.
 */
public record Cgroups(List<Path> hierarchies, String name) {
    private static final Path MOUNT = Path.of("/sys/fs/cgroup");

    static Cgroups named(String name) throws IOException {
        return new Cgroups(hierarchiesIn(Files.readString(Path.of("/proc/self/mounts"))), name);
    }

    private static List<Path> hierarchiesIn(String mounts) {
        return mounts.lines()
                .map(line -> List.of(line.split(" ", -1)))
                .filter(mount -> mount.get(2).equals("cgroup") || mount.get(2).equals("cgroup2"))
                .map(mount -> Path.of(mount.get(1)))
                .filter(path -> path.startsWith(MOUNT))
                .distinct()
                .toList();
    }

    void create(List<String> children) throws IOException {
        if (hierarchies.isEmpty() || !hierarchies.stream().allMatch(Files::isWritable)) {
            throw new Failure("the local cluster needs root and a writable " + MOUNT + "; run this with sudo");
        }
        for (Path hierarchy : hierarchies) {
            Path own = createChild(hierarchy, name);
            for (String child : children) {
                createChild(own, child);
            }
        }
    }

    private static Path createChild(Path parent, String name) throws IOException {
        boolean unified = Files.exists(parent.resolve("cgroup.controllers"));
        if (unified) {
            handDownControllers(parent);
        }
        Path child = Files.createDirectory(parent.resolve(name));
        if (!unified && Files.exists(child.resolve("cpuset.cpus"))) {
            // A v1 cpuset starts with no CPU and no memory, and so takes no process.
            for (String file : List.of("cpuset.cpus", "cpuset.mems")) {
                set(child.resolve(file), Files.readString(parent.resolve(file)));
            }
        }
        return child;
    }

    private static void handDownControllers(Path cgroup) throws IOException {
        List<String> enabled = words(cgroup.resolve("cgroup.subtree_control"));
        String missing = words(cgroup.resolve("cgroup.controllers")).stream()
                .filter(List.of("cpu", "cpuset", "io", "memory", "pids")::contains)
                .filter(controller -> !enabled.contains(controller))
                .map(controller -> "+" + controller)
                .collect(Collectors.joining(" "));
        if (!missing.isEmpty()) {
            try {
                set(cgroup.resolve("cgroup.subtree_control"), missing);
            } catch (IOException e) {
                throw new Failure(
                        "cannot turn on %s in %s (%s); in a container, start it with --cgroupns=host"
                                .formatted(missing, cgroup, e.getMessage()),
                        e);
            }
        }
    }

    boolean hasProcesses() {
        return all().stream().anyMatch(cgroup -> !processes(cgroup).isEmpty());
    }

    /** Kills every process in the cluster's cgroups and removes them. */
    void destroy() throws IOException {
        Poll.until("the processes in cgroup " + name + " to end", () -> {
            List<Path> cgroups = all();
            cgroups.stream()
                    .flatMap(cgroup -> processes(cgroup).stream())
                    .distinct()
                    .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                    .forEach(ProcessHandle::destroyForcibly);
            cgroups.forEach(Cgroups::thawAndRemove);
            return all().isEmpty();
        });
    }

    private static void thawAndRemove(Path cgroup) {
        try {
            // Under cgroup v1 a frozen process cannot die.
            if (Files.exists(cgroup.resolve("freezer.state"))) {
                set(cgroup.resolve("freezer.state"), "THAWED");
            }
            Files.delete(cgroup);
        } catch (IOException stillBusy) {
            // The next round tries again.
        }
    }

    /** Children before their parents. Cgroups come and go during the walk. */
    private List<Path> all() {
        List<Path> found = new ArrayList<>();
        hierarchies.forEach(hierarchy -> collect(hierarchy.resolve(name).toFile(), found));
        return found;
    }

    private static void collect(File cgroup, List<Path> found) {
        File[] children = cgroup.listFiles(File::isDirectory);
        if (children != null) {
            Stream.of(children).forEach(child -> collect(child, found));
            found.add(cgroup.toPath());
        }
    }

    private static List<String> processes(Path cgroup) {
        try {
            // A process of a PID namespace that this one cannot see is listed as 0.
            return words(cgroup.resolve("cgroup.procs")).stream()
                    .filter(pid -> !pid.equals("0"))
                    .toList();
        } catch (IOException removed) {
            return List.of();
        }
    }

    private static List<String> words(Path file) throws IOException {
        return Stream.of(Files.readString(file).split("\\s+", -1))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static void set(Path file, String value) throws IOException {
        Files.writeString(file, value, StandardOpenOption.WRITE);
    }
}
