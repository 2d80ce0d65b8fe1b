package dev.sandglass.controller.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.node.TestNodes;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The snapshot needs the features x and y. */
class CpuNeedsTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final String IN_BUCKET = "storage: Bucket, cpuFeatures: 'x,y'";
    private static final String OWN_AFFINITY = """
            affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
              {matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [own]}]},
              {matchExpressions: [{key: zone, operator: Exists}]}]}}}""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a/t/x,y b/u/x,y,z c/v/new d/v/refused |
            a/t/x,y b/u/x c/u/y d/u/new           | instance-type NotIn [u]
            a/t/x,y b/t/x c//x                    | hostname NotIn [b, c]
            a/t/x,y b/t/x c/u/x                   | instance-type NotIn [u] hostname NotIn [b]
            """)
    void restoreAvoidsTheNodesThatLackAFeature(String nodes, String avoided) {
        assertThat(String.join("", terms(restore(IN_BUCKET, "", nodes)))).isEqualTo(Objects.toString(avoided, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a/t/x,y | a/t/x,y b/u/x   | b | Pending | The processor cannot restore the snapshot's memory: b lacks y
            a/t/x,y | a/t/x,y b/t/z   | b | Failed  | The processor cannot restore the snapshot's memory: b lacks x, y
            a/t/x,y | a/t/x,y b/u/x   | b | Running |
            a/t/x,y | a/t/x,y b/u/x   | a | Pending |
            a/t/x,y | a/t/x,y b/u/new | b | Pending |
            a/t/x,y | a/t/x,y b/u/x   |   | Pending |
            b/u/x   | b/u/x           | b | Pending |
            b/u/x   | b/u/x c/u/x     |   | Pending |
            b/u/x   |                 |   | Pending |
            b/u/x   | b/u/x c/u/x,y   |   | Pending | The pod avoids the node c, which can restore its memory
            b//x    | b//x,y          |   | Pending | The pod avoids the node b, which can restore its memory
            """)
    void podMakesWayOnlyForOneThatFitsTheNodesOfNow(
            String then, String now, String node, String phase, String misplacement) {
        Pod pod = restore(IN_BUCKET, "", then);
        pod.getSpec().setNodeName(node);
        pod.setStatus(YAML.unmarshal("phase: " + phase, PodStatus.class));

        assertThat(CpuNeeds.misplacement(new PodView(pod), TestNodes.of(now)).orElse(null))
                .isEqualTo(misplacement);
        assertThat(CpuNeeds.misplacement(new PodView(restore(IN_BUCKET, "", now)), TestNodes.of(now)))
                .as("its successor")
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            storage: Bucket
            storage: Node, nodeName: b, cpuFeatures: 'x,y'
            """)
    void snapshotWithoutFeaturesOrOnANodeAvoidsNone(String status) {
        Pod pod = restore(status, "", "a/t/x,y b/u/x");
        pod.getSpec().setNodeName("b");

        assertThat(YAML.asJson(pod.getSpec())).doesNotContain("NotIn");
        assertThat(CpuNeeds.misplacement(new PodView(pod), TestNodes.of("a/t/x,y b/u/x")))
                .isEmpty();
    }

    @Test
    void usersAffinityStaysAndIsAllThatALaterSnapshotRecords() {
        Pod pod = restore(IN_BUCKET, OWN_AFFINITY, "b//x");

        assertThat(terms(pod))
                .containsExactly("hostname NotIn [own] hostname NotIn [b]", "zone Exists [] hostname NotIn [b]");
        assertThat(terms(recorded(pod))).containsExactly("hostname NotIn [own]", "zone Exists []");
        assertThat(terms(recorded(restore(IN_BUCKET, "", "b/u/x c//x")))).isEmpty();
    }

    @Test
    void restoredGuestNeedsNoMoreForHavingRunOnABetterProcessor() {
        Pod pod = restore(IN_BUCKET, "", "");
        pod.getSpec().setNodeName("a");

        assertThat(CpuNeeds.ofCapture(new PodView(pod), TestNodes.of("a/t/x,y,z")))
                .isEqualTo("x,y");
    }

    @Test
    void podThatFitsNoNodeSaysWhatTheyLack() {
        Pod pod = restore(IN_BUCKET, "", "b/u/x");
        pod.setStatus(YAML.unmarshal("conditions: [{type: PodScheduled, status: 'False'}]", PodStatus.class));

        assertThat(PodDiagnosis.ofTrouble(new PodView(pod), new PodContext(List.of(), TestNodes.of("b/u/x")))
                        .orElseThrow()
                        .message())
                .contains("avoids processors that cannot restore its memory (b lacks y)");
    }

    private static Pod recorded(Pod pod) {
        return YAML.unmarshal(RecordedTemplate.of(new PodView(pod)).toString(), Pod.class);
    }

    private static List<String> terms(Pod pod) {
        return NodeTerms.of(pod.getSpec()).stream()
                .map(term -> term.getMatchExpressions().stream()
                        .map(rule ->
                                rule.getKey().replaceAll(".*/", "") + " " + rule.getOperator() + " " + rule.getValues())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    private static Pod restore(String status, String podFields, String nodes) {
        SandboxSnapshot snapshot = YAML.unmarshal("""
                metadata: {name: snap, uid: u}
                status: {%s, order: {podName: a, podUid: b, type: memory},
                  podTemplate: {spec: {containers: [{name: main}], %s}}}
                """.formatted(status, podFields), SandboxSnapshot.class);
        Sandbox sandbox = YAML.unmarshal("metadata: {name: box}\nspec: {from: {snapshot: snap}}", Sandbox.class);
        return PodPlan.of(sandbox.readSpec(), Instant.EPOCH)
                .toRestoredPod(snapshot, TestNodes.of(nodes), "box", Map.of(), sandbox);
    }
}
