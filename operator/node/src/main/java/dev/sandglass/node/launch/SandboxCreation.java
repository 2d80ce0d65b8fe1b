package dev.sandglass.node.launch;

import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.Platform;
import dev.sandglass.node.engine.Release;
import dev.sandglass.node.engine.SandboxFlags;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.sandbox.LaunchPlan;
import dev.sandglass.node.sandbox.PlanExtras;
import dev.sandglass.node.sandbox.PodClocks;
import dev.sandglass.node.sandbox.PodFollowers;
import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.SandboxFeature;
import dev.sandglass.node.sandbox.SandboxRecord;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.selftest.TestedRuntime;
import dev.sandglass.node.snapshot.Restore;
import dev.sandglass.node.snapshot.RestoreFailedException;
import dev.sandglass.node.snapshot.Restores;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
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
        TestedRuntime current() throws IOException;
    }

    private final Host host;
    private final Runtimes runtimes;
    private final Sandboxes sandboxes;
    private final Restores restores;
    private final SandboxFlags flags;
    private final PodReconciler pods;
    private final PodFollowers followers;
    private final long memoryLoan;
    private final MeterRegistry metrics;

    public SandboxCreation(
            Host host,
            Runtimes runtimes,
            Sandboxes sandboxes,
            Restores restores,
            PodReconciler pods,
            PodFollowers followers,
            long memoryLoan,
            MeterRegistry metrics) {
        this.host = host;
        this.runtimes = runtimes;
        this.sandboxes = sandboxes;
        this.restores = restores;
        this.flags = new SandboxFlags(host);
        this.pods = pods;
        this.followers = followers;
        this.memoryLoan = memoryLoan;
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
        Path bundleFolder = call.path();
        SandboxConfig config = SandboxConfig.read(host, bundleFolder);
        PodBundle bundle = config.pod();
        RuntimeRequest request = RuntimeRequest.fromAnnotations(bundle.annotations(), Instant.now());
        TestedRuntime runtime = runtimes.current();
        if (request.clock().follows().isPresent()) {
            followers.clocks().require(bundle.pod(), request.clock().follows().get());
        }
        SandboxRecord record = SandboxRecord.requested(id, bundle.pod(), runscRoot, bundleFolder, runtime.engine());
        String snapshot = request.restoreFrom();
        try (Restore restore = snapshot == null ? null : restores.begin(bundle.pod(), snapshot, request.restoreUid())) {
            Engine engine =
                    Optional.ofNullable(restore).flatMap(Restore::engine).orElse(runtime.engine());
            Platform platform =
                    Optional.ofNullable(restore).flatMap(Restore::platform).orElse(runtime.platform());
            List<String> chosen = flags.of(engine, platform, request);
            record = record.runOn(engine, chosen, restore == null ? null : restore.origin());
            sandboxes.save(record, new LaunchPlan(engine, chosen, null));
            applySettings(record, config, Optional.ofNullable(restore).flatMap(Restore::features));
            if (Release.of(engine.version()).forwardsPortsSafely()) {
                sandboxes.extrasOf(record).allowForwarding();
            }
            ClockRequest clock = request.clock();
            ZoneId zone = restore == null ? clock.timeZone() : restore.timeZone(clock.timeZone());
            if (zone != null) {
                sandboxes.extrasOf(record).giveTimeZone(zone);
            }
            var continuation = restore != null && clock.continues() ? restore.continuation() : null;
            call.agree();
            setClock(record, call.pid(), bundle, clock, restore, continuation);
        } catch (RestoreFailedException e) {
            throw restores.fail(record, e);
        }
        pods.replaceOlderReport(sandboxes.get(id));
        call.agree();
        LOG.info("Pod {} has sandbox {}, with {}", bundle.pod().key(), id, request.toAnnotations());
        pods.sandboxChanged(bundle.pod());
    }

    /** Saved memory must find the mounts that it had. */
    private void applySettings(SandboxRecord record, SandboxConfig config, Optional<Set<SandboxFeature>> ofSavedMemory)
            throws IOException {
        Set<SandboxFeature> features = ofSavedMemory.orElse(Set.of(SandboxFeature.OWN_SHM));
        config.revealPodLimits();
        if (features.contains(SandboxFeature.OWN_SHM)) {
            config.moveShmIntoGuest();
        }
        config.write();
        PlanExtras extras = sandboxes.extrasOf(record);
        extras.give(features);
        extras.allowMemoryLoan(memoryLoan);
    }

    private void setClock(
            SandboxRecord record,
            long createPid,
            PodBundle bundle,
            ClockRequest asked,
            @Nullable Restore restore,
            GuestClock.@Nullable Continuation continuation)
            throws IOException {
        Engine engine = sandboxes.engineOf(record);
        Path pidFile = host.file(Path.of(record.bundle(), "init.pid")); // as containerd's shim names it
        try (GuestClock clock = GuestClock.awaitSentry(createPid, pidFile, engine.controlAddress())) {
            if (asked.follows().isEmpty()) {
                clock.arm(asked, continuation);
            } else if (clock.canBeSteered()) {
                followers.arm(
                        record,
                        clock,
                        asked.follows().get(),
                        restore != null && restore.engine().isPresent());
            } else {
                // Its sentry waits for a clock, and must not until it gives up.
                clock.arm(ClockRequest.NONE, null);
                throw new RestoreFailedException(
                        NodeReport.Failure.RESTORE_FAILED,
                        "its memory comes from the first release, which cannot follow a SandboxClock; capture it anew from a new sandbox");
            }
            boolean hide = PodNetwork2024.hidesSysctls(engine, clock.sentry(), host.file(bundle.networkNamespace()));
            LaunchPlan.Start start = restore == null
                    ? new LaunchPlan.FromImages()
                    : restores.arrange(restore, record.id(), bundle.hostName(), clock, continuation != null);
            NodeReport report = new NodeReport(record.id(), clock.applied().orElse(null))
                    .withAnswer(PodClocks.firstAnswer(bundle.annotations(), asked, clock));
            sandboxes.save(
                    record.started(clock.sentry(), report),
                    new LaunchPlan(engine, record.flags(), clock.sentry(), hide, start));
        }
    }
}
