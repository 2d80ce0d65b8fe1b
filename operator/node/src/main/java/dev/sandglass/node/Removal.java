package dev.sandglass.node;

import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.snapshot.SnapshotApi;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes Sandglass off the node, but not while that would lose a sandbox or a snapshot. */
final class Removal {
    private static final Logger LOG = LoggerFactory.getLogger(Removal.class);
    private static final Duration RETRY = Duration.ofSeconds(3);

    private final NodeOptions options;
    private final Host host;
    private final NodeSetup setup;
    private final NodeLabel label;
    private final SnapshotApi snapshots;
    private volatile Optional<String> problem = Optional.of("not uninstalled yet");

    Removal(NodeOptions options, Host host, NodeSetup setup, NodeLabel label, SnapshotApi snapshots) {
        this.options = options;
        this.host = host;
        this.setup = setup;
        this.label = label;
        this.snapshots = snapshots;
    }

    /** Why the node is not clean yet. */
    Optional<String> problem() {
        return problem;
    }

    boolean mayBegin() {
        try {
            // A sandbox's record outlasts its containers, whose deletion needs the launcher.
            int sandboxes = FileTree.list(options.folders().sandboxes()).size();
            long stored = snapshots.countStoredOn(options.name);
            if (sandboxes == 0 && stored == 0) {
                return true;
            }
            note("it has %d sandboxes and the only copy of %d snapshots; delete them".formatted(sandboxes, stored));
        } catch (IOException | RuntimeException e) {
            note(Causes.of(e));
        }
        return false;
    }

    /** Call it when the agent takes no more sandboxes. It tries until it has succeeded. */
    void carryOut() throws InterruptedIOException {
        while (problem.isPresent()) {
            try {
                label.withdraw();
                setup.uninstall();
                options.folders().deleteFrom(host);
                LOG.info("Sandglass is uninstalled from this node");
                problem = Optional.empty();
            } catch (IOException | RuntimeException e) {
                note(Causes.of(e));
                Deadline.sleep(RETRY);
            }
        }
    }

    private void note(String cause) {
        Optional<String> now = Optional.of("not uninstalling from this node: " + cause);
        if (!now.equals(problem)) {
            LOG.warn(now.get());
        }
        problem = now;
    }
}
