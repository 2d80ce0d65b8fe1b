package dev.sandglass.node;

import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.host.Causes;
import dev.sandglass.node.host.Deadline;
import dev.sandglass.node.sandbox.Sandboxes;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's slow loop: it keeps the node prepared and labelled, and clears away what nothing needs any more. */
final class Upkeep implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final Duration INTERVAL = Duration.ofSeconds(15);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(2);

    private final NodeReadiness readiness;
    private final NodeLabel label;
    private final Sandboxes sandboxes;
    private final EngineStore engines;

    Upkeep(NodeReadiness readiness, NodeLabel label, Sandboxes sandboxes, EngineStore engines) {
        this.readiness = readiness;
        this.label = label;
        this.sandboxes = sandboxes;
        this.engines = engines;
    }

    @Override
    public void run() {
        Duration retry = FIRST_RETRY;
        try {
            while (true) {
                if (round()) {
                    retry = FIRST_RETRY;
                    Deadline.sleep(INTERVAL);
                } else {
                    Deadline.sleep(retry);
                    retry = Collections.min(List.of(retry.multipliedBy(2), LONGEST_RETRY));
                }
            }
        } catch (InterruptedIOException stopping) {
            LOG.debug("Upkeep has stopped");
        }
    }

    private boolean round() throws InterruptedIOException {
        SelfTestReport before = readiness.report();
        SelfTestReport now = readiness.refresh();
        try {
            label.publish(now);
            sandboxes.forgetEnded();
            // An engine that has just been replaced stays for a round: a creation may have picked it a moment ago.
            if (now.equals(before) && now.engineDigest() != null) {
                Set<String> needed = new HashSet<>(sandboxes.enginesInUse());
                needed.add(now.engineDigest());
                engines.retain(needed);
            }
            return now.passed();
        } catch (IOException | RuntimeException e) {
            LOG.warn("Upkeep failed and will be tried again: {}", Causes.of(e));
            return false;
        }
    }
}
