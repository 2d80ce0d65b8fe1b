package dev.sandglass.node.install;

import dev.sandglass.node.install.config.Edit;
import dev.sandglass.node.install.config.TargetFile;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Keeps a file's old text on the node until containerd has loaded the new one. No agent can start while containerd is
 * down, so a timer of systemd's puts the file back unless an agent has called it off.
 */
final class ConfigBackup {
    private static final String TIMER = "sandglass-way-back";
    private static final String SCRIPT = "way-back.sh";
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    /** Longer than a living agent waits for containerd. */
    private static final Duration DELAY = Duration.ofMinutes(6);

    private final Host host;
    private final Path folder;

    ConfigBackup(Host host, Path folder) {
        this.host = host;
        this.folder = folder;
    }

    /**
     * Call it before the edit.
     *
     * @param unit what restarts containerd; empty if the distribution does that by itself
     */
    void prepare(TargetFile target, Optional<String> unit) throws IOException {
        forget();
        Path own = Files.createDirectories(host.file(folder));
        Files.setPosixFilePermissions(own, PosixFilePermissions.fromString("rwx------"));
        try (InputStream script = Objects.requireNonNull(ConfigBackup.class.getResourceAsStream(SCRIPT))) {
            Files.copy(script, own.resolve(SCRIPT));
        }
        Edit.write(own.resolve("old"), target.text());
        Edit.write(own.resolve("unit"), unit);
        FileTree.replace(own.resolve("file"), host.realPath(target.file()).toString());
        FileTree.sync(own);
        if (hasTimers()) {
            host.run(
                    TIMEOUT,
                    List.of(
                            "systemd-run",
                            "--collect",
                            "--unit=" + TIMER,
                            "--on-active=" + DELAY.toSeconds(),
                            "/bin/sh",
                            folder.resolve(SCRIPT).toString()));
        }
    }

    /** Puts the file back, if an edit is still unconfirmed. The timer goes on until {@link #forget}. */
    void putFileBack() throws IOException {
        Optional<String> file = FileTree.readIfPresent(host.file(folder.resolve("file")));
        if (file.isPresent()) {
            Edit.write(host.file(Path.of(file.get())), FileTree.readIfPresent(host.file(folder.resolve("old"))));
        }
    }

    void forget() throws IOException {
        if (!Files.exists(host.file(folder))) {
            return;
        }
        Files.deleteIfExists(host.file(folder.resolve("file")));
        if (hasTimers()) {
            try (Host.Running stop = host.start(List.of("systemctl", "stop", TIMER + ".timer"))) {
                stop.endsWithin(TIMEOUT); // It fails if the timer has fired, or the node has rebooted since.
            }
        }
        FileTree.delete(host.file(folder));
    }

    private boolean hasTimers() throws IOException {
        return Files.isDirectory(host.file(Path.of("/run/systemd/system")));
    }
}
