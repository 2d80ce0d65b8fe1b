package dev.sandglass.node.install;

import dev.sandglass.node.install.config.ConfigFiles;
import dev.sandglass.node.install.config.Edit;
import dev.sandglass.node.install.config.EditFinder;
import dev.sandglass.node.install.config.Handler;
import dev.sandglass.node.install.config.TargetFile;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes containerd serve the runtime handler. A node where it does already is left untouched. */
public final class Installer {
    private static final Logger LOG = LoggerFactory.getLogger(Installer.class);
    private static final Path CGROUP_V2 = Path.of("/sys/fs/cgroup/cgroup.controllers");

    /** What a search came to: an edit, or else why there is none. */
    private record Search(EditFinder finder, @Nullable Edit edit, String failure) {}

    /** A text that containerd did not load, and why. */
    private record Rejection(Optional<String> text, String message) {}

    private final Host host;
    private final Containerd containerd;
    private final RestartTurns turns;
    private final Path launcher;
    private final Path scratch;
    private final ConfigBackup configBackup;
    private @Nullable Search search;
    private @Nullable Rejection rejection;

    public Installer(Host host, Containerd containerd, RestartTurns turns, NodeFolders folders, Path launcher) {
        this.host = host;
        this.containerd = containerd;
        this.turns = turns;
        this.launcher = launcher;
        this.scratch = folders.trials();
        this.configBackup = new ConfigBackup(host, folders.configBackup());
    }

    public void install() throws IOException {
        RunningConfig running = containerd.awaitRunning();
        Handler handler = new Handler(launcher, running.usesSystemdCgroups());
        settleLastTry(running.serves(handler));
        requireSupported(running);
        Edit edit = findEdit(new EditFinder(host, containerd.program(), containerd.files(running), handler, scratch));
        if (running.serves(handler)) {
            edit.apply(host); // Another tool may have written the file anew.
            return;
        }
        // One try for each configuration: containerd must not be restarted in a loop.
        if (rejection != null && rejection.text().equals(edit.text())) {
            throw new IOException(rejection.message());
        }
        load(edit, handler, running);
        settleLastTry(true);
    }

    /** Takes the handler out of every file. containerd need not restart: it forgets the handler at its next start. */
    public void uninstall() throws IOException {
        RunningConfig running = containerd.awaitRunning();
        settleLastTry(true);
        ConfigFiles files = containerd.files(running);
        for (TargetFile target : files.targets()) {
            new Edit(target, target.withoutBlock()).apply(host);
        }
        // Where the file is rendered from a template, a later install would take its block for one that lasts.
        new Edit(files.config(), files.config().withoutBlock()).apply(host);
    }

    /** containerd answers, so a try is over, even one of an agent that died in it. */
    private void settleLastTry(boolean loaded) throws IOException {
        if (!loaded) {
            configBackup.putFileBack();
        }
        configBackup.forget();
        if (!containerd.distribution().serverUnits().isEmpty()) {
            turns.end();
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

    /** A search runs containerd's program, so it is made again only when a file has changed. */
    private Edit findEdit(EditFinder finder) throws IOException {
        if (search == null || !search.finder().equals(finder)) {
            try {
                search = new Search(finder, finder.find(), "");
            } catch (EditFinder.NoEditException e) {
                search = new Search(finder, null, String.valueOf(e.getMessage()));
            }
        }
        Edit edit = search.edit();
        if (edit == null) {
            throw new IOException(search.failure());
        }
        return edit;
    }

    private void load(Edit edit, Handler handler, RunningConfig before) throws IOException {
        TargetFile target = edit.target();
        Optional<String> unit = target.watched() ? Optional.empty() : containerd.unit();
        if (unit.isEmpty() && !target.watched()) {
            edit.apply(host);
            throw new IOException(
                    ("the runtime handler is in %s, but no systemd unit named %s runs containerd. Restart it"
                                    + " yourself; on k3d, with `k3d cluster stop` and `k3d cluster start`")
                            .formatted(
                                    target.file(),
                                    String.join(
                                            " or ", containerd.distribution().allUnits())));
        }
        if (unit.filter(containerd.distribution().serverUnits()::contains).isPresent()) {
            turns.take();
        }
        LOG.info("Restarting containerd with the handler in {}; running containers are not affected", target.file());
        configBackup.prepare(target, unit);
        try {
            edit.apply(host);
            restart(unit);
            RunningConfig after = containerd.await(running -> running.serves(handler));
            if (!after.serves(handler)) {
                throw new IOException(
                        "it runs without it, so it reads another file (name that in agent.containerdConfig)");
            }
            if (!after.keepsTheRuntimesOf(before)) {
                throw new IOException("it lost another runtime, or changed its cgroup driver");
            }
        } catch (IOException e) {
            String outcome = edit.changes() ? putBack(unit) : "The file was not changed";
            rejection = new Rejection(
                    edit.text(),
                    "containerd did not load the runtime handler from %s: %s. %s"
                            .formatted(target.file(), e.getMessage(), outcome));
            throw new IOException(rejection.message(), e);
        }
    }

    private String putBack(Optional<String> unit) {
        LOG.warn("Putting containerd's old configuration back");
        // An agent that is being stopped must not leave containerd with a configuration that it has not seen load.
        boolean interrupted = Thread.interrupted();
        try {
            configBackup.putFileBack();
            restart(unit);
            containerd.awaitRunning();
            settleLastTry(false);
            return "The old configuration is back; delete the agent's pod to try again";
        } catch (IOException e) {
            return "Restarting it with the old configuration failed too: " + e.getMessage();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void restart(Optional<String> unit) throws IOException {
        if (unit.isPresent()) {
            containerd.restart(unit.get());
        }
    }
}
