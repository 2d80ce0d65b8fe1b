package dev.sandglass.node.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NetworkProbes;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.StateRequest;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.watch.Informers;
import dev.sandglass.node.watch.PodId;
import dev.sandglass.node.watch.WorkQueue;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Brings each of this node's sandboxes to the state that its pod asks for, and reports on the pod what it really is. */
public final class PodReconciler implements AutoCloseable {
    // Steps go on for a second at a time, and a capture holds its sandbox for as long as it takes.
    private static final int WORKERS = 32;
    private static final Duration LONGEST_LIFE = Duration.ofDays(365);
    private static final Duration AFTER_CLOCK_CHANGE = Duration.ofMillis(250);

    private final KubernetesClient client;
    private final Sandboxes sandboxes;
    private final PodClocks clocks;
    private final MeterRegistry metrics;
    private final WorkQueue<PodId> queue = new WorkQueue<>(WORKERS, this::reconcile);
    private final SharedIndexInformer<Pod> pods;

    public PodReconciler(
            KubernetesClient client, String nodeName, Sandboxes sandboxes, PodClocks clocks, MeterRegistry metrics) {
        this.clocks = clocks;
        this.client = client;
        this.sandboxes = sandboxes;
        this.metrics = metrics;
        this.pods = client.pods()
                .inAnyNamespace()
                .withField("spec.nodeName", nodeName)
                .withLimit(ServerLists.INFORMER_PAGE)
                .runnableInformer(0);
    }

    public void start() {
        Informers.start(pods, pod -> {
            if (Names.RUNTIME_CLASS.equals(pod.getSpec().getRuntimeClassName())) {
                queue.add(PodId.of(pod));
            }
        });
    }

    public boolean isWatching() {
        return pods.isWatching();
    }

    /** Tells of a change of a shared clock. Edits often come in a row, and one report does for all of them. */
    public void clockChanged(PodId pod) {
        queue.addAfter(pod, AFTER_CLOCK_CHANGE);
    }

    /** Tells of a change that no pod event shows. */
    public void sandboxChanged(PodId pod) {
        queue.add(pod);
    }

    public Optional<Pod> find(PodId id) {
        return Optional.ofNullable(pods.getStore().getByKey(id.key()))
                .filter(pod -> PodId.of(pod).equals(id));
    }

    /** Whether a pod may still lack the only report that it will get. */
    public boolean awaitsReport(SandboxRecord sandbox) throws IOException {
        if (sandbox.firstReport() == null) {
            return false;
        }
        Optional<Pod> pod = find(sandbox.pod());
        if (pod.isEmpty()) {
            return !pods.hasSynced();
        }
        Optional<NodeReport> report = reportOn(pod.get());
        return report.isEmpty()
                || (report.get().failure() == null
                        && sandboxes.failureOf(sandbox.pod()).isPresent());
    }

    /** The pod from the cache or, if the kubelet has heard of it first, from the API server. */
    public Pod fetch(PodId id) throws IOException {
        return find(id).or(() -> read(id))
                .orElseThrow(() -> new IOException("the API server has no pod " + id.key() + " with this UID"));
    }

    /** Asks the API server, since the kubelet may have heard of it first. False if that does not answer. */
    public boolean isDeleted(PodId id) {
        try {
            return read(id).map(Pod::isMarkedForDeletion).orElse(true);
        } catch (KubernetesClientException e) {
            return false;
        }
    }

    private Optional<Pod> read(PodId id) {
        return Optional.ofNullable(client.pods()
                        .inNamespace(id.namespace())
                        .withName(id.name())
                        .get())
                .filter(pod -> PodId.of(pod).equals(id));
    }

    /** Reports at once why a pod will never start. */
    public void reportFailure(PodId id) throws IOException {
        queue.add(id); // It tries again if this fails.
        Optional<NodeReport> failure = sandboxes.failureOf(id);
        if (failure.isPresent()) {
            report(fetch(id), failure.get());
        }
    }

    /** Before a new sandbox starts. A report of the pod's last one would pass for its own, and show the wrong clock. */
    public void replaceOlderReport(SandboxRecord sandbox) throws IOException {
        Optional<Pod> pod = find(sandbox.pod());
        Optional<NodeReport> shown = pod.flatMap(PodReconciler::reportOn);
        if (shown.isPresent() && !isAbout(sandbox, shown) && sandbox.firstReport() != null) {
            report(pod.get(), sandboxes.withRestoring(sandbox, sandbox.firstReport()));
        }
    }

    private void reconcile(PodId id) throws IOException {
        Pod pod = find(id).orElse(null);
        // A pod that the cache lacks may yet come, so its sandbox follows until it has ended.
        clocks.shared().podChanged(id, pod != null);
        if (pod == null) {
            return;
        }
        Optional<NodeReport> failure = sandboxes.failureOf(id);
        failure.ifPresent(known -> report(pod, known));
        SandboxRecord record = sandboxes.latestFor(id.uid()).orElse(null);
        if (failure.isPresent() || record == null) {
            return;
        }
        try (RunningSandbox sandbox = sandboxes.open(record).orElse(null)) {
            if (sandbox != null) {
                // The turn may have been long in coming.
                converge(find(id).orElse(pod), sandbox);
            } else if (record.firstReport() != null && !isAbout(record, reportOn(pod))) {
                report(pod, sandboxes.withRestoring(record, record.firstReport()));
            }
        }
    }

    private static boolean isAbout(SandboxRecord sandbox, Optional<NodeReport> report) {
        return report.filter(found -> found.sandboxId().equals(sandbox.id())).isPresent();
    }

    private void converge(Pod pod, RunningSandbox sandbox) throws IOException {
        String stateId = pod.getMetadata().getAnnotations().get(Names.STATE_ID_ANNOTATION);
        try {
            RunState asked = StateRequest.fromAnnotations(pod.getMetadata().getAnnotations())
                    .state();
            Optional<String> obstacle = asked == RunState.RUNNING ? Optional.empty() : obstacleToPause(pod);
            sandboxes.extrasOf(sandbox.record()).noteStopHooks(pod);
            change(sandbox, obstacle.isPresent() ? RunState.RUNNING : asked);
            report(pod, sandbox, stateId, obstacle.orElse(null), steer(pod, sandbox));
        } catch (InvalidValueException e) {
            report(pod, sandbox, null, e.getMessage(), lastAnswer(pod));
        } catch (IOException e) {
            report(pod, sandbox, stateId, Causes.of(e), lastAnswer(pod));
            throw e;
        }
    }

    private NodeReport.@Nullable ClockAnswer steer(Pod pod, RunningSandbox sandbox) throws IOException {
        PodId id = PodId.of(pod);
        Map<String, String> asked = requestsOf(pod);
        NodeReport.ClockAnswer answer = clocks.converge(
                pod, sandbox, () -> find(id).map(PodReconciler::requestsOf).equals(Optional.of(asked)));
        if (answer != null && answer.stepping()) {
            queue.add(id);
        }
        // No event tells of a clock that runs into its end.
        Instant now = Instant.now();
        sandbox.clock()
                .state()
                .line()
                .endsAt()
                .filter(end -> end.isAfter(now) && end.isBefore(now.plus(LONGEST_LIFE)))
                .ifPresent(end -> queue.addAfter(id, Duration.between(now, end).plusMillis(1)));
        return answer;
    }

    private static Map<String, String> requestsOf(Pod pod) {
        Map<String, String> annotations = new HashMap<>(pod.getMetadata().getAnnotations());
        annotations.remove(Names.REPORT_ANNOTATION);
        return annotations;
    }

    private static NodeReport.@Nullable ClockAnswer lastAnswer(Pod pod) {
        return reportOn(pod).map(NodeReport::clockAnswer).orElse(null);
    }

    /** A pod that is being deleted runs, so that its stop hooks can. */
    private static Optional<String> obstacleToPause(Pod pod) {
        if (pod.getMetadata().getDeletionTimestamp() != null) {
            return Optional.of("the pod is being deleted");
        }
        if (!"Running".equals(pod.getStatus().getPhase())) {
            return Optional.of("the pod is not running");
        }
        return NetworkProbes.thatForbidsPause(pod)
                .map(probe -> "the " + probe + " uses the network, so the kubelet would kill it during a pause;"
                        + " make it an exec probe");
    }

    private void change(RunningSandbox sandbox, RunState state) throws IOException {
        Timer.Sample sample = Timer.start(metrics);
        if (sandbox.bringTo(state)) {
            sample.stop(metrics.timer(
                    "sandglass.agent.transitions", "to", state == RunState.RUNNING ? "running" : "paused"));
        }
    }

    private void report(
            Pod pod,
            RunningSandbox sandbox,
            @Nullable String stateId,
            @Nullable String problem,
            NodeReport.@Nullable ClockAnswer answer)
            throws IOException {
        AppliedClock clock = toReport(pod, sandbox);
        NodeReport report = new NodeReport(
                sandbox.record().id(),
                clock,
                sandbox.suspension().isPaused(),
                stateId,
                problem == null ? null : Causes.shortened(problem),
                null);
        boolean started =
                awaitsStart(pod) && sandboxes.extrasOf(sandbox.record()).hasStartedAContainer();
        report(
                pod,
                sandboxes.withRestoring(
                        sandbox.record(), report.withAnswer(answer).withStarted(started)));
    }

    /** For any other pod the news would cost a write, and nobody would act on it. */
    private static boolean awaitsStart(Pod pod) {
        Map<String, String> labels = pod.getMetadata().getLabels();
        return labels.containsKey(Names.SANDBOX_LABEL) && !labels.containsKey(Names.POOL_LABEL);
    }

    /** A follower's report waits for the end of its clock's steps, or each report would bring on the next. */
    private @Nullable AppliedClock toReport(Pod pod, RunningSandbox sandbox) throws IOException {
        AppliedClock applied = sandbox.clock().applied().orElse(null);
        Optional<NodeReport> last = reportOn(pod);
        boolean waits =
                applied != null && clocks.shared().isMoving(sandbox.record().id()) && isAbout(sandbox.record(), last);
        return last.map(NodeReport::clock)
                .filter(shown -> waits && applied != null && shown.settings().equals(applied.settings()))
                .orElse(applied);
    }

    private void report(Pod pod, NodeReport report) {
        if (reportOn(pod).equals(Optional.of(report))) {
            return;
        }
        // The uid keeps the report off a later pod of the same name. The status subresource takes annotations but no
        // spec, so the agent needs no right to change what a pod runs.
        Map<String, Object> metadata = Map.of(
                "uid", pod.getMetadata().getUid(), "annotations", Map.of(Names.REPORT_ANNOTATION, report.toJson()));
        client.resource(pod)
                .subresource("status")
                .patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(Map.of("metadata", metadata)));
    }

    private static Optional<NodeReport> reportOn(Pod pod) {
        return NodeReport.fromAnnotations(pod.getMetadata().getAnnotations());
    }

    @Override
    public void close() {
        pods.close();
        queue.close();
    }
}
