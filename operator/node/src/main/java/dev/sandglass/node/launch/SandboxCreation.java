package dev.sandglass.node.launch;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.HostProcess;
import dev.sandglass.node.sandbox.LaunchPlan;
import dev.sandglass.node.sandbox.PodId;
import dev.sandglass.node.sandbox.SandboxRecord;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.selftest.ProvenRuntime;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a new sandbox through its creation. The launcher names the sandbox, and gets a plan or a refusal. It then starts
 * {@code runsc create} and names that process, and the agent sets the clock of the sentry that appears under it.
 */
public final class SandboxCreation {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxCreation.class);

    /** Gives the engine for new sandboxes, or fails with the reason why the node takes none. */
    public interface Runtimes {
        ProvenRuntime current() throws IOException;
    }

    private final Host host;
    private final Runtimes runtimes;
    private final Sandboxes sandboxes;
    private final Consumer<PodId> onClockSet;
    private final MeterRegistry metrics;

    public SandboxCreation(
            Host host, Runtimes runtimes, Sandboxes sandboxes, Consumer<PodId> onClockSet, MeterRegistry metrics) {
        this.host = host;
        this.runtimes = runtimes;
        this.sandboxes = sandboxes;
        this.onClockSet = onClockSet;
        this.metrics = metrics;
    }

    void serve(LauncherCall call) throws IOException {
        String id = call.id();
        Timer.Sample sample = Timer.start(metrics);
        String outcome = "refused";
        Closeable reservation = sandboxes.creating(id);
        try (reservation) {
            create(id, call);
            outcome = "created";
        } finally {
            sample.stop(metrics.timer("sandglass.agent.creations", "outcome", outcome));
        }
    }

    private void create(String id, LauncherCall call) throws IOException {
        Path runscRoot = call.path();
        PodBundle bundle = PodBundle.read(host.file(call.path().resolve("config.json")));
        RuntimeRequest request = RuntimeRequest.fromAnnotations(bundle.annotations(), Instant.now());
        ProvenRuntime runtime = runtimes.current();
        Engine engine = runtime.engine();

        List<String> flags = new ArrayList<>(runtime.platform().flags());
        flags.add(request.loopbackOnly() ? "--network=none" : "--network=sandbox");
        SandboxRecord record =
                new SandboxRecord(id, bundle.pod(), runscRoot.toString(), engine.digest(), flags, null, null);
        sandboxes.save(record, new LaunchPlan(engine, flags, null, false));
        call.agree();

        try (GuestClock clock = GuestClock.awaitSentry(call.pid(), engine.controlAddress())) {
            clock.arm(request.clock());
            boolean hide = engine.mistakesPodNetworkForRoot() && isInPodNetwork(clock.sentry(), bundle);
            sandboxes.save(
                    record.started(
                            clock.sentry(), new NodeReport(id, clock.applied().orElse(null))),
                    new LaunchPlan(engine, flags, clock.sentry(), hide));
        }
        call.agree();
        LOG.info("Pod {} has sandbox {}, with {}", bundle.pod().key(), id, request.toAnnotations());
        onClockSet.accept(bundle.pod());
    }

    /** runsc takes the addresses out of its sentry's network namespace, so that must be the pod's and not the node's. */
    private boolean isInPodNetwork(HostProcess sentry, PodBundle bundle) throws IOException {
        Path namespace = sentry.file("ns/net");
        return Files.isSameFile(namespace, host.file(bundle.networkNamespace()))
                && !Files.isSameFile(namespace, Path.of("/proc/1/ns/net"));
    }
}
