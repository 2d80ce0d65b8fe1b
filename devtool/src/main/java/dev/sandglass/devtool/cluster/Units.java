package dev.sandglass.devtool.cluster;

import dev.sandglass.devtool.host.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Writes a small supervisor, a stand-in {@code systemctl} and their services into the files of a node without systemd. */
public final class Units {
    /** The program to run as the node's PID 1. */
    public static final String SUPERVISOR = "/usr/local/sbin/supervise";

    private final Path root;

    public Units(Path root) throws IOException {
        this.root = root;
        Disk.writeProgram(root.resolve(SUPERVISOR.substring(1)), Disk.resource(Units.class, "supervise.sh", Map.of()));
        Disk.writeProgram(
                root.resolve("usr/local/bin/systemctl"), Disk.resource(Units.class, "systemctl.sh", Map.of()));
    }

    public void add(String unit, String script) throws IOException {
        Disk.writeProgram(root.resolve("etc/units/" + unit), "#!/bin/sh\n" + script + "\n");
    }

    /** Makes {@code systemctl start} and {@code restart} wait until a command succeeds. */
    public void readyWhen(String unit, String command) throws IOException {
        Disk.writeProgram(root.resolve("etc/units.ready/" + unit), "#!/bin/sh\nexec " + command + "\n");
    }
}
