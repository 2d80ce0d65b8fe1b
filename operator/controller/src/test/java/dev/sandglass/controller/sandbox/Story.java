package dev.sandglass.controller.sandbox;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;

/** Plays the user, the API server and the node around one Sandbox, and decides after each thing that they do. */
final class Story {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private final ObjectNode spec = JsonNodeFactory.instance.objectNode();
    private Sandbox sandbox = new Sandbox();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private Pod pod;
    private int podsMade;
    private boolean quotaIsFull;

    Story() {
        spec.put("image", "busybox").putObject("clock").put("offset", "-30d");
        sandbox.setMetadata(new ObjectMetaBuilder()
                .withName("box")
                .withUid("box-uid")
                .withGeneration(1L)
                .build());
    }

    Decision play(String history) {
        Decision decision = null;
        for (String happening : history.split(" ", -1)) {
            happen(happening);
            decision = reconcile();
        }
        return decision;
    }

    private void happen(String happening) {
        switch (happening) {
            case "apply" -> {}
            case "wait" -> now = now.plusSeconds(60);
            case "edit" -> spec.putObject("clock").put("offset", "1y");
            case "respell" -> spec.putObject("clock").put("offset", -2_592_000).put("pause", "FREEZE");
            case "recreate" -> spec.put("updatePolicy", "Recreate");
            case "failOnLoss" -> spec.put("onPodLost", "Fail");
            case "spoil" -> spec.put("clok", 1);
            case "mend" -> spec.remove("clok");
            case "forgetStatus" -> sandbox.setStatus(null);
            case "quota" -> quotaIsFull = true;
            case "foreign" -> pod = YAML.unmarshal("metadata: {name: box, uid: other}", Pod.class);
            case "report" -> report(askedClock());
            case "misreport" -> report(null);
            case "run" -> podStatus("phase: Running\nconditions: [{type: Ready, status: 'True'}]");
            case "unready" -> podStatus("phase: Running");
            case "succeed" -> podStatus("phase: Succeeded");
            case "fail" ->
                podStatus("phase: Failed\n"
                        + "containerStatuses: [{name: main, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]");
            case "evict" -> podStatus("phase: Failed\nreason: Evicted");
            case "terminate" -> pod.getMetadata().setDeletionTimestamp(now.toString());
            case "gone" -> pod = null;
            default -> throw new IllegalArgumentException(happening);
        }
    }

    private Decision reconcile() {
        sandbox.setSpec(spec);
        Decision decision = SandboxLifecycle.decide(sandbox, Observed.of(pod == null ? null : new PodView(pod)), now);
        if (decision.step() instanceof Decision.CreatePod create) {
            decision = SandboxLifecycle.decide(sandbox, create(create.pod()), now);
        }
        sandbox.setStatus(decision.status());
        // Through JSON, as through the API server.
        sandbox = YAML.clone(sandbox);
        return decision;
    }

    private Observed create(Pod wanted) {
        if (quotaIsFull) {
            return Observed.refused(PodDiagnosis.ofRefusal(403, "exceeded quota: pods"));
        }
        pod = wanted;
        podsMade++;
        pod.getMetadata().setUid("pod-" + podsMade);
        pod.getMetadata().setCreationTimestamp(now.toString());
        return Observed.of(new PodView(pod));
    }

    private AppliedClock askedClock() {
        var request = RuntimeRequest.fromAnnotations(pod.getMetadata().getAnnotations(), now);
        return AppliedClock.of(request.clock(), Duration.ZERO, Duration.ofDays(-30), null);
    }

    private void report(AppliedClock clock) {
        pod.getMetadata().getAnnotations().put(Names.REPORT_ANNOTATION, new NodeReport("id", clock).toJson());
    }

    private void podStatus(String yaml) {
        pod.setStatus(YAML.unmarshal(yaml, PodStatus.class));
    }
}
