package dev.sandglass.node.install;

import dev.sandglass.node.host.Deadline;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes containerd serve the runtime handler. A node where it does already is left untouched. */
public final class Installer {
    private static final Logger LOG = LoggerFactory.getLogger(Installer.class);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Path CGROUP_V2 = Path.of("/sys/fs/cgroup/cgroup.controllers");

    /** containerd does not answer, which says nothing about its configuration. */
    public static final class ContainerdAwayException extends IOException {
        ContainerdAwayException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /** A configuration that containerd did not load, and why. */
    private record Rejection(String text, String message) {}

    private final Host host;
    private final Containerd containerd;
    private final @Nullable Path configured;
    private final Path launcher;
    private final Duration startTimeout;
    private @Nullable Rejection rejection;

    /**
     * An installer for a real node.
     *
     * @param configured containerd's configuration file, or null to look in the usual places
     */
    public Installer(Host host, @Nullable Path configured, Path launcher) {
        this(host, new SystemdContainerd(host), configured, launcher, Duration.ofSeconds(30));
    }

    Installer(Host host, Containerd containerd, @Nullable Path configured, Path launcher, Duration startTimeout) {
        this.host = host;
        this.containerd = containerd;
        this.configured = configured;
        this.launcher = launcher;
        this.startTimeout = startTimeout;
    }

    public void install() throws IOException {
        Distribution distribution = Distribution.detect(host, configured);
        RunningConfig running;
        try {
            running = awaitRunning(distribution);
        } catch (IOException e) {
            throw new ContainerdAwayException(e);
        }
        requireSupported(running);
        Handler handler = new Handler(launcher, running.usesSystemdCgroups());
        Path file = host.file(distribution.editable());
        Optional<String> before = FileTree.readIfPresent(file);
        String wanted = distribution.editor().withHandler(before.orElse(""), handler);
        boolean changed = !wanted.equals(before.orElse(""));

        // One try for each configuration: containerd must not be restarted in a loop.
        if (rejection != null && rejection.text().equals(wanted) && !running.serves(handler)) {
            throw new IOException(rejection.message());
        }
        if (changed) {
            LOG.info("Adding the runtime handler to {}", distribution.editable());
            Files.createDirectories(file.getParent());
            FileTree.replace(file, wanted);
        }
        if (running.serves(handler)) {
            return;
        }
        try {
            restartWith(distribution, handler);
        } catch (IOException e) {
            String outcome = changed ? putBack(distribution, file, before) : "The file was not changed";
            rejection = new Rejection(
                    wanted,
                    "containerd did not load the runtime handler from %s: %s. %s"
                            .formatted(distribution.editable(), e.getMessage(), outcome));
            throw new IOException(rejection.message(), e);
        }
    }

    /** What the self-test cannot see, because it runs its sandbox without containerd. */
    private void requireSupported(RunningConfig running) throws IOException {
        if (running.usesSelinux()) {
            throw new IOException(
                    "containerd gives containers SELinux labels, which gVisor refuses; set enable_selinux = false");
        }
        if (running.usesSystemdCgroups() && !Files.exists(host.file(CGROUP_V2))) {
            throw new IOException("on cgroup v1 with the systemd driver, gVisor would run outside its pod's limits;"
                    + " boot the node with cgroup v2");
        }
    }

    private void restartWith(Distribution distribution, Handler handler) throws IOException {
        LOG.info("Restarting containerd; running containers are not affected");
        containerd.restart(distribution);
        if (!awaitRunning(distribution).serves(handler)) {
            throw new IOException("it runs without it, so it reads another file or an import overrides this one"
                    + " (name the right file in agent.containerdConfig)");
        }
    }

    private String putBack(Distribution distribution, Path file, Optional<String> before) {
        LOG.warn("Putting the old {} back", distribution.editable());
        // An agent that is being stopped must not leave containerd with a configuration that it has not seen load.
        boolean interrupted = Thread.interrupted();
        try {
            if (before.isPresent()) {
                FileTree.replace(file, before.get());
            } else {
                Files.delete(file);
            }
            containerd.restart(distribution);
            awaitRunning(distribution);
            return "The old configuration is back; delete the agent's pod to try again";
        } catch (IOException e) {
            return "Restarting it with the old configuration failed too: " + e.getMessage();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private RunningConfig awaitRunning(Distribution distribution) throws IOException {
        Deadline deadline = Deadline.after(startTimeout);
        while (true) {
            try {
                return containerd.runningConfig(distribution);
            } catch (IOException e) {
                if (!deadline.sleepBeforeRetry(POLL)) {
                    throw e;
                }
            }
        }
    }
}
