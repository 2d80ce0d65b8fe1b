package dev.sandglass.node.clock;

import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells from the threads in a sandbox's cgroup whether its guest is idle: those of its kernel, of its programs and of its
 * file servers. gVisor's own count of running tasks would miss one that waits for the disk, or is just being woken.
 */
public final class CgroupActivity implements ClockSteering.Idleness, Closeable {
    private static final int MOST_SUSPECTS = 12;

    private final Path list;
    private final String monitor;
    private final Map<String, ThreadFiles> threads = new HashMap<>();

    /** Those last seen at work. They are asked first, since a look at all takes CPU time that a busy guest needs. */
    private final Deque<ThreadFiles> suspects = new ArrayDeque<>();

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(64);

    /** They stay open, since opening one takes longer than all the rest. */
    private record ThreadFiles(FileChannel stat, FileChannel schedstat) implements Closeable {
        static ThreadFiles of(String id) throws IOException {
            Path folder = Path.of("/proc", id, "task", id);
            FileChannel stat = FileChannel.open(folder.resolve("stat"));
            try {
                return new ThreadFiles(stat, FileChannel.open(folder.resolve("schedstat")));
            } catch (IOException e) {
                stat.close();
                throw e;
            }
        }

        @Override
        public void close() throws IOException {
            stat.close();
            schedstat.close();
        }
    }

    public CgroupActivity(Host host, HostProcess sentry) throws IOException {
        list = host.file(listOfThreads(sentry));
        // The Go runtime's second thread only watches the others, and does so for milliseconds after any call.
        try (Stream<Path> inOrderOfStart = Files.list(sentry.file("task"))) {
            monitor = inOrderOfStart
                    .skip(1)
                    .findFirst()
                    .map(task -> task.getFileName().toString())
                    .orElse("");
        }
    }

    private static Path listOfThreads(HostProcess sentry) throws IOException {
        Path unified = null;
        for (String line : Files.readAllLines(sentry.file("cgroup"))) {
            String[] fields = line.split(":", 3);
            Path folder = Path.of("/sys/fs/cgroup", fields[1], fields[2]);
            if (fields[1].equals("memory")) {
                return folder.resolve("tasks");
            }
            unified = fields[1].isEmpty() ? folder.resolve("cgroup.threads") : unified;
        }
        if (unified == null) {
            throw new IOException("the sandbox is in no cgroup");
        }
        return unified;
    }

    /** A thread that wakes another and sleeps again, unseen between two looks, still shows in its statistics. */
    @Override
    public boolean isIdle() throws IOException {
        if (suspects.stream().anyMatch(this::isStillBusy)) {
            return false;
        }
        Set<String> ids = ids();
        try {
            watch(ids);
            String before = statistics();
            for (ThreadFiles thread : threads.values()) {
                if (isBusy(thread)) {
                    suspect(thread);
                    return false;
                }
            }
            return statistics().equals(before) && ids().equals(ids);
        } catch (IOException oneHasJustEnded) {
            return false;
        }
    }

    /** It runs, waits for a CPU, or waits for a disk. */
    private boolean isBusy(ThreadFiles thread) throws IOException {
        String stat = read(thread.stat);
        return "RD".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) >= 0;
    }

    private boolean isStillBusy(ThreadFiles thread) {
        try {
            return isBusy(thread);
        } catch (IOException ended) {
            return false;
        }
    }

    private void suspect(ThreadFiles thread) {
        suspects.remove(thread);
        suspects.addFirst(thread);
        if (suspects.size() > MOST_SUSPECTS) {
            suspects.removeLast();
        }
    }

    private Set<String> ids() throws IOException {
        Set<String> ids = new HashSet<>(Files.readAllLines(list));
        ids.remove(monitor);
        return ids;
    }

    private void watch(Set<String> ids) throws IOException {
        for (String known : List.copyOf(threads.keySet())) {
            if (!ids.contains(known)) {
                ThreadFiles ended = Objects.requireNonNull(threads.remove(known));
                suspects.remove(ended);
                ended.close();
            }
        }
        for (String id : ids) {
            if (!threads.containsKey(id)) {
                threads.put(id, ThreadFiles.of(id));
            }
        }
    }

    private String statistics() throws IOException {
        StringBuilder all = new StringBuilder();
        for (ThreadFiles thread : threads.values()) {
            all.append(read(thread.schedstat));
        }
        return all.toString();
    }

    private String read(FileChannel file) throws IOException {
        file.read(buffer.clear(), 0);
        return StandardCharsets.ISO_8859_1.decode(buffer.flip()).toString();
    }

    @Override
    public void close() throws IOException {
        watch(Set.of());
    }
}
