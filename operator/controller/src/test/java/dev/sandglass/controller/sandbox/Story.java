package dev.sandglass.controller.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.node.StateRequest;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.node.TestNodes;
import dev.sandglass.controller.pod.PodContext;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Plays the user, the API server and the node around one Sandbox, and reconciles it after each thing that they do. */
final class Story implements SandboxReconciler.Cluster {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private static final String UP = "apply report run";
    private static final String SAVED = "stop obey captured gone";
    private static final String BACK = "resume again hold";

    private final ObjectNode spec = JsonNodeFactory.instance.objectNode();
    private Sandbox sandbox = new Sandbox();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private Pod pod;
    private int podsMade;
    private boolean quotaIsFull;
    private boolean serviceIsRefused;
    private int podVersion;
    private int sandboxesMade;
    private boolean crashes;
    private int writes;
    private Reason falseReason;
    private Nodes nodes = Nodes.NONE;
    private final TreeMap<String, SnapshotView> snapshots = new TreeMap<>();

    Story() {
        spec.put("image", "busybox").putObject("clock").put("offset", "-30d");
        sandbox.setMetadata(new ObjectMetaBuilder()
                .withName("box")
                .withUid("box-uid")
                .withGeneration(1L)
                .build());
    }

    /** In a history, UP starts the sandbox, SAVED stops it with a save, and BACK gets as far as the pod that restores that. */
    Decision play(String history) {
        Decision decision = null;
        for (String happening : history.replace("UP", UP)
                .replace("SAVED", SAVED)
                .replace("BACK", BACK)
                .split(" ", -1)) {
            JsonNode before = spec.deepCopy();
            // A happening that ends in ! is followed by a crash, between the controller's two writes.
            crashes = happening.endsWith("!");
            // Happenings that are joined by & are seen together.
            Stream.of(happening.replace("!", "").split("&", -1)).forEach(this::happen);
            if (!spec.equals(before)) {
                sandbox.getMetadata().setGeneration(sandbox.getMetadata().getGeneration() + 1);
            }
            decision = reconcile();
        }
        return decision;
    }

    Pod pod() {
        return pod;
    }

    Set<String> snapshots() {
        return snapshots.keySet();
    }

    SnapshotView snapshot(String name) {
        return snapshots.get(name);
    }

    /** Each reconcile from now on finds other reasons and messages in the conditions than the last one wrote. */
    Story withConditionsSaying(Reason reason) {
        falseReason = reason;
        return this;
    }

    private void editStatus(Consumer<ObjectNode> edit) {
        ObjectNode status = YAML.convertValue(sandbox.readStatus(), ObjectNode.class);
        edit.accept(status);
        sandbox.setStatus(YAML.convertValue(status, SandboxStatus.class));
    }

    private void happen(String happening) {
        switch (happening) {
            case "apply", "again" -> {}
            case "wait" -> now = now.plusSeconds(60);
            case "edit" -> spec.putObject("clock").put("offset", "1y");
            case "respell" -> spec.putObject("clock").put("offset", -2_592_000).put("pause", "FREEZE");
            case "inPlace" -> spec.put("updatePolicy", "InPlace");
            case "steered", "halfway", "lastStep", "oldHook", "oldHookAgrees" -> answerClock(happening);
            case "recreate" -> spec.put("updatePolicy", "Recreate");
            case "failOnLoss" -> spec.put("onPodLost", "Fail");
            case "spoil" -> spec.put("clok", 1);
            case "mend" -> spec.remove("clok");
            case "forgetStatus" -> sandbox.setStatus(null);
            case "renew" -> sandbox.getMetadata().getAnnotations().put(Names.RENEWAL_ANNOTATION, now.toString());
            case "onceNone", "onceMemory" ->
                spec.putObject("saveOnce")
                        .put("type", happening.substring(4).toLowerCase(Locale.ROOT))
                        .put("id", now.toString());
            case "upgrade" -> editStatus(status -> status.remove(List.of("lifecycle", "renewal")));
            case "quota" -> quotaIsFull = true;
            case "ports" -> spec.putArray("ports").addObject().put("port", 80);
            case "serviceQuota" -> serviceIsRefused = !serviceIsRefused;
            case "fork" -> {
                spec.remove("image");
                spec.putObject("from").put("sandbox", "source");
            }
            case "sourceMissing" -> snapshotIs("Pending", "WaitingForSandbox");
            case "foreign" -> pod = YAML.unmarshal("metadata: {name: box, uid: other}", Pod.class);
            case "report" -> report(askedClock());
            case "filling", "partlyFilled" -> awaitFiles(happening.equals("partlyFilled"));
            case "mainEnds" -> {
                pod.getSpec().setRestartPolicy("Never");
                podStatus("phase: Running\ncontainerStatuses: [{name: main, state: {terminated: {exitCode: 137}}}]");
            }
            case "started" ->
                pod.getMetadata()
                        .getAnnotations()
                        .put(
                                Names.REPORT_ANNOTATION,
                                new PodView(pod)
                                        .report()
                                        .orElseThrow()
                                        .withStarted(true)
                                        .toJson());
            case "readinessProbe" ->
                container().setReadinessProbe(YAML.unmarshal("exec: {command: [ls]}", Probe.class));
            case "sidecar" -> pod.getSpec().getInitContainers().add(new Container());
            case "misreport" -> report(null);
            case "run" -> podStatus("""
                    phase: Running
                    conditions: [{type: Ready, status: 'True'}]
                    containerStatuses: [{name: main, state: {running: {startedAt: '%s'}}}]""".formatted(now));
            case "lagging" -> report(askedClock(Duration.ofMillis(3500)));
            case "startDate" -> spec.putObject("clock").put("start", "2025-03-01T00:00:00Z");
            case "noClock" -> spec.remove("clock");
            case "runsOn" -> spec.withObjectProperty("clock").put("pause", "continue");
            case "unready" -> podStatus("phase: Running");
            case "succeed" -> podStatus("phase: Succeeded");
            case "fail" -> containerEnds("Error");
            case "OOMKilled", "Unknown", "ContainerStatusUnknown" -> containerEnds(happening);
            case "newSandbox" -> {
                sandboxesMade++;
                report(askedClock());
            }
            case "schedule" -> pod.getSpec().setNodeName("a");
            case "oldProcessor" -> nodes = TestNodes.of("a/t/x");
            case "evict" -> podStatus("phase: Failed\nreason: Evicted");
            case "terminate" -> pod.getMetadata().setDeletionTimestamp(now.toString());
            case "gone" -> pod = null;
            case "pause" -> spec.put("state", "Paused");
            case "resume" -> spec.put("state", "Running");
            case "stop" -> spec.put("state", "Stopped");
            case "noSave" -> spec.put("saveOnStop", "none");
            case "pinned" -> {
                spec.remove("image");
                spec.set(
                        "podTemplate",
                        YAML.unmarshal(
                                "spec: {terminationGracePeriodSeconds: 90, nodeSelector: {kubernetes.io/hostname: a}, containers: [{name: main, image: b}]}",
                                JsonNode.class));
            }
            case "exposed" -> pod.getMetadata().getAnnotations().remove(Names.NETWORK_ANNOTATION);
            case "newImage" -> spec.put("image", "alpine");
            case "oldImage" -> spec.put("image", "busybox");
            case "fromBase" -> {
                spec.remove("image");
                spec.putObject("from").put("snapshot", "base");
            }
            case "obey" -> answer(!new PodView(pod).asksFor(RunState.RUNNING), null, null);
            case "struggle" -> answer(true, "the vDSO is still on", null);
            case "restoreFails" -> answer(false, null, new NodeReport.Failure("EngineUnavailable", "no such engine"));
            case "cutShort" -> answer(false, null, new NodeReport.Failure("RestoreInterrupted", "cut short"));
            case "httpProbe" -> container().setLivenessProbe(YAML.unmarshal("httpGet: {port: 80}", Probe.class));
            case "startupProbe" -> container().setStartupProbe(YAML.unmarshal("tcpSocket: {port: 80}", Probe.class));
            case "execProbe" -> container().setLivenessProbe(YAML.unmarshal("exec: {command: [ls]}", Probe.class));
            case "base" ->
                snapshots.put(
                        "base",
                        new SnapshotView(YAML.unmarshal("metadata: {name: base, uid: b}", SandboxSnapshot.class)));
            case "capturing" -> snapshotIs("Capturing", "Capturing");
            case "captured" -> snapshotIs("Ready", "Captured");
            case "captureFails" -> snapshotIs("Failed", "TooLarge");
            case "dataLost" -> snapshotIs("Ready", "DataUnavailable");
            case "hold" -> latestSnapshot().addFinalizer(Writes.IN_USE);
            case "deleting" -> latestSnapshot().getMetadata().setDeletionTimestamp(now.toString());
            case "deleted" -> snapshots.pollLastEntry();
            default -> set(happening.split("=", -1)[0], happening.split("=", -1)[1]);
        }
    }

    /** Sets a field of the spec or, as in clock.rate=60, of its clock. No value removes that. */
    private void set(String field, String value) {
        if (field.startsWith("clock.")) {
            spec.withObjectProperty("clock")
                    .put(field.substring("clock.".length()), value.isEmpty() ? null : value)
                    .removeNulls();
        } else {
            spec.put(field, value);
        }
    }

    /** The node acts on the pod's clock. The first release's hook leaves it as it is. */
    private void answerClock(String how) {
        Map<String, String> annotations = pod.getMetadata().getAnnotations();
        Steering asked = ClockAnnotations.read(annotations, now).effectiveSteering();
        NodeReport last = new PodView(pod).report().orElse(new NodeReport("id" + sandboxesMade, null));
        Duration advanced = asked.advance().dividedBy(how.equals("halfway") ? 2 : 1);
        AppliedClock clock = how.startsWith("oldHook")
                ? last.clock()
                : askedClock().steered(new Timeline(now, now, asked.rate()), advanced, false);
        var answer = new NodeReport.ClockAnswer(
                ClockAnnotations.idOf(annotations),
                how.equals("oldHook") ? new NodeReport.Failure("RestartNeeded", "restart it") : null,
                how.equals("lastStep"));
        NodeReport report = new NodeReport(last.sandboxId(), clock, last.paused(), last.stateId(), null, null);
        annotations.put(Names.REPORT_ANNOTATION, report.withAnswer(answer).toJson());
    }

    private Decision reconcile() {
        sandbox.setSpec(spec);
        writes = 0;
        if (falseReason != null) {
            editStatus(status -> status.path("conditions")
                    .forEach(condition -> ((ObjectNode) condition)
                            .put("reason", falseReason.text())
                            .put("message", "untrue")));
        }
        Decision decision = SandboxReconciler.advance(sandbox, this, Clock.fixed(now, ZoneOffset.UTC));
        // Through JSON, as through the API server.
        sandbox = YAML.clone(sandbox);
        return decision;
    }

    /** A crash lets only the first write through. */
    private boolean mayWrite() {
        return writes++ == 0 || !crashes;
    }

    @Override
    public Observed observe(Sandbox reconciled) {
        return new Observed(
                pod == null ? null : new PodView(pod),
                new PodContext(List.of(), nodes),
                new TreeMap<>(snapshots),
                null,
                null);
    }

    @Override
    public Sandbox writeStatus(Sandbox reconciled, Decision decision) {
        if (mayWrite()) {
            sandbox.setStatus(decision.status());
        }
        return sandbox;
    }

    @Override
    public Observed create(Sandbox reconciled, Decision.Create step, Observed before) {
        writes++;
        if (quotaIsFull) {
            return before.refused(
                    step instanceof Decision.CreatePod
                            ? PodDiagnosis.ofRefusal(403, "exceeded quota: pods")
                            : Reason.SAVE_REFUSED.because("exceeded quota"));
        }
        if (step instanceof Decision.CreateSnapshot create) {
            SnapshotView save = new SnapshotView(create.snapshot());
            snapshots.put(save.name(), save);
            return before.with(save);
        }
        pod = ((Decision.CreatePod) step).pod();
        podsMade++;
        pod.getMetadata().setUid("pod-" + podsMade);
        pod.getMetadata().setCreationTimestamp(now.toString());
        return before.with(new PodView(pod));
    }

    @Override
    public Optional<Verdict> keepNetwork(Sandbox reconciled, Decision decision, Observed observed) {
        return Optional.ofNullable(decision.ports())
                .filter(ports -> !ports.isEmpty() && serviceIsRefused)
                .map(ports -> Reason.SERVICE_REFUSED.because("exceeded quota"));
    }

    @Override
    public void take(Decision.Step step, Sandbox reconciled) {
        if (!mayWrite()) {
            return;
        }
        if (step instanceof Decision.AskNode ask) {
            podVersion++;
            pod.getMetadata().setResourceVersion(Integer.toString(podVersion));
            pod.getMetadata()
                    .getAnnotations()
                    .putAll(ask.pod().request(ask.state()).toAnnotations());
        } else if (step instanceof Decision.EditClock edit) {
            edit.annotations()
                    .forEach((key, value) -> pod.getMetadata().getAnnotations().compute(key, (any, old) -> value));
        } else if (step instanceof Decision.DeleteSnapshot delete) {
            snapshots.remove(delete.snapshot().name());
        }
    }

    private void answer(boolean paused, String problem, NodeReport.Failure failure) {
        var annotations = pod.getMetadata().getAnnotations();
        String id = StateRequest.fromAnnotations(annotations).id();
        annotations.put(
                Names.REPORT_ANNOTATION,
                new NodeReport("id" + sandboxesMade, askedClock(), paused, id, problem, failure).toJson());
    }

    private void containerEnds(String reason) {
        podStatus("phase: Failed\ncontainerStatuses: [{name: main, state: {terminated: {exitCode: 137, reason: %s}}}]"
                .formatted(reason));
    }

    private Container container() {
        return pod.getSpec().getContainers().get(0);
    }

    private SandboxSnapshot latestSnapshot() {
        return snapshots.lastEntry().getValue().snapshot();
    }

    private void snapshotIs(String phase, String reason) {
        String report = phase.equals("Ready")
                ? "{captured: {capturedAt: a, guestTime: b, storage: Node, digest: c, engine: {}}}"
                : "null";
        latestSnapshot()
                .setStatus(YAML.unmarshal("""
                phase: %s
                conditions: [{type: Ready, reason: %s, message: because}]
                order: {podName: box, podUid: pod-%d, type: filesystem}
                cpuFeatures: x,y
                guestTime: '2025-03-01T00:01:53.250Z'
                report: %s
                podTemplate: {spec: {containers: [{name: main, image: pinned}]}}
                """.formatted(phase, reason, podsMade, report), SnapshotStatus.class));
    }

    private AppliedClock askedClock() {
        return askedClock(Duration.ZERO);
    }

    private AppliedClock askedClock(Duration frozen) {
        ClockOptions asked = RuntimeRequest.fromAnnotations(pod.getMetadata().getAnnotations(), now)
                .clock()
                .effectiveOptions();
        if (asked == null) {
            return null;
        }
        Instant created = new PodView(pod).createdAt();
        Duration offset = Duration.between(created, asked.wall().dateAt(created));
        return AppliedClock.of(asked, frozen, offset.minus(frozen), null);
    }

    private void report(AppliedClock clock) {
        pod.getMetadata()
                .getAnnotations()
                .put(Names.REPORT_ANNOTATION, new NodeReport("id" + sandboxesMade, clock).toJson());
    }

    private void awaitFiles(boolean anyFilled) {
        NodeReport report = new NodeReport("id" + sandboxesMade, askedClock())
                .withRestoring(new NodeReport.Restoring(List.of("main"), anyFilled));
        pod.getMetadata().getAnnotations().put(Names.REPORT_ANNOTATION, report.toJson());
    }

    private void podStatus(String yaml) {
        pod.setStatus(YAML.unmarshal(yaml, PodStatus.class));
    }
}
