package dev.sandglass.node;

import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.install.Containerd;
import dev.sandglass.node.install.RestartTurns;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.launch.SandboxCreation;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.selftest.RuntimeTester;
import dev.sandglass.node.selftest.TestedRuntime;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Whether this node takes new sandboxes, and on which runtime. */
final class NodeReadiness implements SandboxCreation.Runtimes {
    private static final Logger LOG = LoggerFactory.getLogger(NodeReadiness.class);

    private record State(@Nullable TestedRuntime runtime, SelfTestReport report) {}

    private final RuntimeTester tester;
    private final NodeSetup setup;
    private final @Nullable String cpuFeatures;
    private volatile State state = refusal("the node agent is still preparing this node");
    private boolean waiting;

    NodeReadiness(RuntimeTester tester, NodeSetup setup, @Nullable String cpuFeatures) {
        this.tester = tester;
        this.setup = setup;
        this.cpuFeatures = cpuFeatures;
    }

    /** Looks at the node again, and fixes what has changed. containerd is left alone unless the runtime works. */
    SelfTestReport refresh() throws InterruptedIOException {
        State next;
        waiting = false;
        try {
            setup.requireSuitable();
            TestedRuntime runtime = tester.prove();
            setup.install();
            Engine engine = runtime.engine();
            next = new State(
                    runtime,
                    new SelfTestReport(
                            true,
                            "offset, set, advance, rate, freeze and restore hold inside a guest",
                            engine.version(),
                            engine.digest(),
                            cpuFeatures));
        } catch (IOException | RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw Deadline.interrupted();
            }
            // The label outlasts an outage of containerd: a kubelet that restarts without it rejects running pods.
            boolean outage = e instanceof Containerd.AwayException && state.runtime() != null;
            waiting = e instanceof RestartTurns.WaitingException;
            next = outage ? state : refusal(Causes.of(e));
        }
        if (!next.report().equals(state.report())) {
            LOG.atLevel(next.runtime() == null ? Level.ERROR : Level.INFO)
                    .log(
                            "This node takes {}sandboxes: {}",
                            next.runtime() == null ? "no " : "",
                            next.report().message());
        }
        state = next;
        return next.report();
    }

    private static State refusal(String cause) {
        return new State(null, new SelfTestReport(false, Causes.shortened(cause), null, null));
    }

    /** Whether the report is no verdict yet, because another node is restarting its containerd first. */
    boolean isWaiting() {
        return waiting;
    }

    SelfTestReport report() {
        return state.report();
    }

    @Override
    public TestedRuntime current() throws IOException {
        State now = state;
        if (now.runtime() == null) {
            throw new IOException(
                    "this node takes no sandboxes: " + now.report().message());
        }
        return now.runtime();
    }
}
