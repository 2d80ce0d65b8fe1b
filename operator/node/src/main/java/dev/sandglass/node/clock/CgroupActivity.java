package dev.sandglass.node.clock;

import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Tells from a sandbox's cgroup whether its guest is idle. That holds the threads of its kernel, of its programs and of
 * its file servers. gVisor's own count of running tasks would miss one that waits for the disk, or is just being woken.
 */
public final class CgroupActivity implements ClockSteering.Idleness {
    private static final Path CGROUPS = Path.of("/sys/fs/cgroup");

    private final Path usage;
    private final Path threads;
    private String lastUsage = "";

    private CgroupActivity(Path usage, Path threads) {
        this.usage = usage;
        this.threads = threads;
    }

    public static CgroupActivity of(Host host, HostProcess sentry) throws IOException {
        CgroupActivity unified = null;
        for (String line : Files.readAllLines(sentry.file("cgroup"))) {
            String[] fields = line.split(":", 3);
            Path folder = host.file(Path.of(CGROUPS.toString(), fields[1], fields[2]));
            if (List.of(fields[1].split(",", -1)).contains("cpuacct")) {
                return new CgroupActivity(folder.resolve("cpuacct.usage"), folder.resolve("tasks"));
            }
            if (fields[1].isEmpty()) {
                unified = new CgroupActivity(folder.resolve("cpu.stat"), folder.resolve("cgroup.threads"));
            }
        }
        if (unified == null) {
            throw new IOException("the sandbox is in no cgroup that counts its CPU time");
        }
        return unified;
    }

    /** A thread that wakes another and sleeps again, unseen between two looks, still shows in the usage. */
    @Override
    public boolean isIdle() throws IOException {
        if (hasRun()) {
            return false;
        }
        for (String thread : Files.readAllLines(threads)) {
            if (isBusy(thread)) {
                return false;
            }
        }
        return !hasRun();
    }

    private boolean hasRun() throws IOException {
        String before = lastUsage;
        lastUsage = Files.readString(usage);
        return !lastUsage.equals(before);
    }

    /** Whether it runs, waits for a CPU or waits for a disk. One that has just ended has been at work too. */
    private static boolean isBusy(String thread) {
        try (InputStream stat = new FileInputStream("/proc/" + thread + "/task/" + thread + "/stat")) {
            String text = new String(stat.readNBytes(64), StandardCharsets.ISO_8859_1);
            return "RD".indexOf(text.charAt(text.lastIndexOf(')') + 2)) >= 0;
        } catch (IOException ended) {
            return true;
        }
    }
}
