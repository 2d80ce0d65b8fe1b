package dev.sandglass.node;

import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.snapshot.store.SnapshotStore;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's slow loop: it keeps the node prepared and labelled, and clears away what nothing needs any more. */
final class NodeMaintenance {
    private static final Logger LOG = LoggerFactory.getLogger(NodeMaintenance.class);
    private static final Duration INTERVAL = Duration.ofSeconds(15);
    private static final Duration RETRY = Duration.ofSeconds(3);

    private final NodeReadiness readiness;
    private final NodeLabel label;
    private final Sandboxes sandboxes;
    private final PodReconciler pods;
    private final EngineStore engines;
    private final SnapshotStore snapshots;
    private volatile boolean published;

    NodeMaintenance(
            NodeReadiness readiness,
            NodeLabel label,
            Sandboxes sandboxes,
            PodReconciler pods,
            EngineStore engines,
            SnapshotStore snapshots) {
        this.readiness = readiness;
        this.label = label;
        this.sandboxes = sandboxes;
        this.pods = pods;
        this.engines = engines;
        this.snapshots = snapshots;
    }

    /** Goes round until it is told to end, or the thread is interrupted. */
    void runUntil(BooleanSupplier end) throws InterruptedIOException {
        while (!end.getAsBoolean()) {
            SelfTestReport before = readiness.report();
            SelfTestReport now = readiness.refresh();
            boolean done = publishAndTidy(now, now.equals(before)) && now.passed();
            Deadline.sleep(done ? INTERVAL : RETRY);
        }
    }

    /** Whether the Node object shows this agent's verdict, be that a refusal. */
    boolean hasPublished() {
        return published;
    }

    private boolean publishAndTidy(SelfTestReport now, boolean unchanged) {
        try {
            // The restart that it waits for takes the kubelet along, which without the label would reject running pods.
            if (!readiness.isWaiting() || !label.isSet()) {
                label.publish(now);
            }
            published = !readiness.isWaiting();
            sandboxes.forgetEnded(pods::awaitsReport);
            // An engine that has just been replaced stays for a round: a creation may have picked it a moment ago.
            if (unchanged && now.engineDigest() != null) {
                Set<String> needed = new HashSet<>(sandboxes.enginesInUse());
                needed.addAll(snapshots.enginesInUse());
                needed.add(now.engineDigest());
                engines.retain(needed);
            }
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.warn("Maintenance failed and will be tried again: {}", Causes.of(e));
            return false;
        }
    }
}
