package dev.sandglass.node.install;

import dev.sandglass.node.install.config.ConfigFiles;
import dev.sandglass.node.install.config.Distribution;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The kubelet's containerd: what it runs with, which files it reads, and how it is restarted. */
public final class Containerd {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration RESTART_TIMEOUT = Duration.ofMinutes(3);

    /** containerd does not answer, which says nothing about its configuration. */
    public static final class AwayException extends IOException {
        AwayException(Path socket, IOException cause) {
            super("containerd does not answer at " + socket + ": " + cause.getMessage(), cause);
        }
    }

    private final Host host;
    private final Path socket;
    private final @Nullable Path configured;
    private final Duration startTimeout;
    private @Nullable ContainerdProcess process;

    /**
     * The one that listens at a socket.
     *
     * @param configured its file, where the administrator has named one
     * @param startTimeout how long it may take to answer
     */
    public Containerd(Host host, Path socket, @Nullable Path configured, Duration startTimeout) {
        this.host = host;
        this.socket = socket;
        this.configured = configured;
        this.startTimeout = startTimeout;
    }

    Distribution distribution() {
        return Distribution.listeningAt(socket);
    }

    /** What it runs with, as soon as that is as wanted, or else when the time for a start is over. */
    RunningConfig await(Predicate<RunningConfig> wanted) throws IOException {
        Deadline deadline = Deadline.after(startTimeout);
        while (true) {
            try {
                RunningConfig running = new RunningConfig(Json.tree(CriStatus.config(host.file(socket))));
                if (wanted.test(running) || deadline.hasPassed()) {
                    return running;
                }
            } catch (IOException e) {
                if (deadline.hasPassed()) {
                    throw new AwayException(socket, e);
                }
            }
            Deadline.sleep(POLL);
        }
    }

    RunningConfig awaitRunning() throws IOException {
        return await(running -> true);
    }

    ConfigFiles files(RunningConfig running) throws IOException {
        if (configured != null && !Files.exists(host.file(configured))) {
            throw new IOException("agent.containerdConfig names " + configured + ", which the node does not have");
        }
        Path named = configured == null ? process().config() : configured;
        Path file = named == null ? running.rootFolder().resolve(distribution().config()) : named;
        return ConfigFiles.read(host, distribution(), file.normalize());
    }

    Path program() throws IOException {
        return process().program();
    }

    private ContainerdProcess process() throws AwayException {
        try {
            if (process == null || !process.stillListens()) {
                process = ContainerdProcess.listeningAt(host, socket);
            }
            return process;
        } catch (IOException e) {
            throw new AwayException(socket, e);
        }
    }

    /** The systemd unit that runs it. One of that name may be running another containerd, such as Docker's. */
    Optional<String> unit() throws IOException {
        List<String> lineage = process().lineage();
        for (String unit : distribution().allUnits()) {
            try (Host.Running query = host.start(List.of("systemctl", "show", "--property=MainPID", "--value", unit))) {
                if (query.succeeds(RESTART_TIMEOUT) && lineage.contains(query.output(Duration.ZERO))) {
                    return Optional.of(unit);
                }
            }
        }
        return Optional.empty();
    }

    /** Containers run on. */
    void restart(String unit) throws IOException {
        host.run(RESTART_TIMEOUT, List.of("systemctl", "restart", unit));
    }
}
