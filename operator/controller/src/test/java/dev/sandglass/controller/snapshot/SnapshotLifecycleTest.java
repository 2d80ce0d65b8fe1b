package dev.sandglass.controller.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.CaptureOrder;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.node.TestNodes;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Reason;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotLifecycleTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final String CAPTURED =
            "captured: {capturedAt: a, guestTime: b, storage: %s, sizeBytes: 0, digest: c, engine: {version: v, digest: d}}";
    private static final String FAILURE = "failure: {reason: %s, message: because}";

    private SandboxSnapshot snapshot = YAML.unmarshal(
            "metadata: {name: snap, generation: 1, creationTimestamp: '2026-01-01T00:00:00Z'}\nspec: {sandbox: box}",
            SandboxSnapshot.class);
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private Sandbox source;
    private Pod pod = YAML.unmarshal(
            "metadata: {name: box, uid: p}\nspec: {nodeName: node, containers: [{name: main}]}", Pod.class);
    private Nodes nodes = TestNodes.of("node/t/x,y");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply                           | PENDING   | WAITING_FOR_SANDBOX
            starting                        | PENDING   | WAITING_FOR_SANDBOX
            starting running                | CAPTURING | CAPTURING
            paused                          | CAPTURING | CAPTURING
            podReplaced running             | PENDING   | WAITING_FOR_SANDBOX
            podGone running                 | PENDING   | WAITING_FOR_SANDBOX
            stopped                         | FAILED    | SOURCE_ENDED
            stopped running                 | FAILED    | SOURCE_ENDED
            completed                       | FAILED    | SOURCE_ENDED
            justResumed                     | PENDING   | WAITING_FOR_SANDBOX
            podPaused stopping              | PENDING   | WAITING_FOR_SANDBOX
            owned stopping                  | PENDING   | WAITING_FOR_SANDBOX
            owned stopping podPaused        | CAPTURING | CAPTURING
            offset running                  | FAILED    | INVALID_CLOCK
            misspelt running                | FAILED    | INVALID_SPEC
            running onNode                  | READY     | CAPTURED
            running onNode podGone stopped  | READY     | CAPTURED
            running podGone                 | CAPTURING | CAPTURING
            running podGone onNode          | READY     | CAPTURED
            running nodeGone                | FAILED    | CAPTURE_FAILED
            running tooLarge                | FAILED    | TOO_LARGE
            running tooLarge reworded       | FAILED    | TOO_LARGE
            running tooLarge upgrade        | FAILED    | TOO_LARGE
            noTime running                  | FAILED    | INVALID_SPEC
            running newerReason             | FAILED    | CAPTURE_FAILED
            running onNode lost             | READY     | DATA_UNAVAILABLE
            running onNode lost onNode      | READY     | CAPTURED
            running onNode nodeGone         | READY     | DATA_UNAVAILABLE
            running inBucket nodeGone       | READY     | CAPTURED
            """)
    void decides(String history, SnapshotPhase phase, Reason reason) {
        SnapshotLifecycle.Decision decision = play(history);

        assertThat(decision.status().phase()).isEqualTo(phase);
        assertThat(decision.verdict().reason()).isEqualTo(reason);
        assertThat(snapshot.readStatus()).as("the status, as stored").isEqualTo(decision.status());
        assertThat(play("apply").status()).as("the status, later").isEqualTo(decision.status());
    }

    /** Each happening takes a minute. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            running onNode                  |
            ttl                             | 2026-01-01T01:00:00Z
            ttl running tooLarge            | 2026-01-01T01:00:00Z
            ttl running onNode renew apply  | 2026-01-01T01:04:00Z
            ttl renew running renew         | 2026-01-01T01:04:00Z
            ttl running onNode renew keep   |
            noTime                          |
            """)
    void ttlCountsFromTheCreationOrTheLatestRenewal(String history, Instant expiry) {
        SnapshotLifecycle.Decision decision = play(history);

        assertThat(decision.expiry()).isEqualTo(expiry);
        assertThat(decision.status().expiresAt()).isEqualTo(Objects.toString(expiry, null));
    }

    @Test
    void orderNamesThePodAndTheResolvedMode() {
        assertThat(play("continues running").status().order())
                .isEqualTo(new CaptureOrder("box", "p", SnapshotType.FILESYSTEM, "continue"));
        assertThat(SnapshotReconciler.metadataChanges(snapshot, false))
                .isEqualTo(Map.of("labels", Map.of(Names.NODE_LABEL, "node")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            running inBucket                 |
            memory running inBucket nodeGone | x,y
            """)
    void memoryNeedsTheFeaturesOfItsNode(String history, String features) {
        assertThat(play(history).status().cpuFeatures()).isEqualTo(features);
    }

    @Test
    void finalizerIsThereOnlyWhileInUseAndLeavesOthersAlone() {
        snapshot.addFinalizer("example.com/other");
        assertThat(SnapshotReconciler.metadataChanges(snapshot, true))
                .isEqualTo(Map.of("finalizers", List.of("example.com/other", Writes.IN_USE)));

        snapshot.addFinalizer(Writes.IN_USE);
        snapshot.getMetadata().setDeletionTimestamp(now.toString());
        assertThat(SnapshotReconciler.metadataChanges(snapshot, true)).isEmpty();
        assertThat(SnapshotReconciler.metadataChanges(snapshot, false))
                .isEqualTo(Map.of("finalizers", List.of("example.com/other")));
    }

    private SnapshotLifecycle.Decision play(String history) {
        SnapshotLifecycle.Decision decision = null;
        for (String happening : history.split(" ", -1)) {
            happen(happening);
            now = now.plusSeconds(60);
            decision = SnapshotLifecycle.decide(
                    snapshot,
                    new SnapshotLifecycle.Observed(source, pod == null ? null : new PodView(pod), nodes),
                    now);
            snapshot.setStatus(decision.status());
            snapshot = YAML.clone(snapshot);
        }
        return decision;
    }

    private void happen(String happening) {
        switch (happening) {
            case "apply" -> {}
            case "offset" -> spec("clock: {offset: -1d}");
            case "continues" -> spec("clock: {pause: ' Continue'}");
            case "ttl" -> spec("ttl: 1h");
            case "noTime" -> spec("ttl: 0");
            case "keep" -> spec("");
            case "renew" -> snapshot.getMetadata().getAnnotations().put(Names.RENEWAL_ANNOTATION, now.toString());
            case "reworded" ->
                editStatus(status -> ((ObjectNode) status.at("/conditions/0")).put("reason", "Captured"));
            case "upgrade" -> editStatus(status -> status.remove("failure"));
            case "memory" -> spec("type: memory");
            case "misspelt" -> spec("typ: memory");
            case "owned" ->
                snapshot.getMetadata()
                        .setOwnerReferences(
                                List.of(new OwnerReferenceBuilder().withUid("s").build()));
            case "starting" -> sourceIs(1, "phase: Pending", false);
            case "running" -> sourceIs(1, "phase: Running", true);
            case "paused" -> sourceIs(1, "phase: Paused", true);
            case "stopping" -> sourceIs(1, "phase: Running, saving: snap", false);
            case "stopped" -> sourceIs(1, "phase: Stopped", true);
            case "justResumed" -> sourceIs(2, "phase: Stopped", true);
            case "completed" -> sourceIs(1, "phase: Completed, finishedAt: then", true);
            case "podPaused" ->
                pod.getMetadata()
                        .setAnnotations(Map.of(
                                Names.STATE_ANNOTATION,
                                "paused",
                                Names.REPORT_ANNOTATION,
                                new NodeReport("id", null, true, null, null, null).toJson()));
            case "podGone" -> pod = null;
            case "podReplaced" -> pod.getMetadata().setUid("other");
            case "nodeGone" -> nodes = Nodes.NONE;
            case "onNode" -> report(CAPTURED.formatted("Node"));
            case "inBucket" -> report(CAPTURED.formatted("Bucket"));
            case "tooLarge" -> report(FAILURE.formatted("TooLarge"));
            case "newerReason" -> report(FAILURE.formatted("Sunspots"));
            case "lost" -> report(CAPTURED.formatted("Node") + "\n" + FAILURE.formatted("DataUnavailable"));
            default -> throw new IllegalArgumentException(happening);
        }
    }

    private void spec(String fields) {
        snapshot.setSpec(YAML.unmarshal("sandbox: box\n" + fields, JsonNode.class));
    }

    private void sourceIs(int generation, String fields, boolean ready) {
        source = YAML.unmarshal("""
                metadata: {name: box, uid: s, generation: %d}
                status: {%s, podUid: p, observedGeneration: 1, conditions: [{type: Ready, status: '%s'}]}
                """.formatted(generation, fields, ready ? "True" : "False"), Sandbox.class);
    }

    private void report(String yaml) {
        editStatus(status -> status.set("report", YAML.unmarshal(yaml, JsonNode.class)));
    }

    private void editStatus(Consumer<ObjectNode> edit) {
        ObjectNode status = YAML.convertValue(snapshot.readStatus(), ObjectNode.class);
        edit.accept(status);
        snapshot.setStatus(YAML.convertValue(status, SnapshotStatus.class));
    }
}
