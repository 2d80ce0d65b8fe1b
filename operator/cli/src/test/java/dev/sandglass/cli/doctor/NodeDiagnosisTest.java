package dev.sandglass.cli.doctor;

import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeDiagnosisTest {
    private static final Instant CREATED = Instant.parse("2030-01-01T00:00:00Z");
    private static final NodeDiagnosis USUAL = new NodeDiagnosis(NodeDiagnosis.DEFAULT_SELECTOR, CREATED);
    private static final String STARTUP_TAINT =
            "[{key: startup-taint.cluster-autoscaler.kubernetes.io/sandglass, effect: NoSchedule}]";

    private final ObjectNode json = (ObjectNode) yaml("""
            metadata: {name: one, creationTimestamp: "%s"}
            status:
              conditions: [{type: Ready, status: "True"}]
              nodeInfo:
                operatingSystem: linux
                architecture: amd64
                osImage: Ubuntu 24.04.3 LTS
                containerRuntimeVersion: containerd://2.1.4
                kubeletVersion: v1.34.1
            """.formatted(CREATED));
    private final Node node = new Node(json);
    private final JsonNode agent =
            yaml("{metadata: {namespace: ops, name: agent}, status: {conditions: [{type: Ready, status: 'True'}]}}");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kubeletVersion          | v1.33.4+rke2r1            | OK   | (Ubuntu 24.04.3 LTS, containerd 2.1.4, kubelet v1.33.4+rke2r1)
            containerRuntimeVersion | containerd://1.7.0        | OK   | Sandglass can run here
            containerRuntimeVersion | containerd://1.10.2-k3s1  | OK   | Sandglass can run here
            osImage                 | Container-Optimized OS from Google | OK | set agent.dataDir=/home/kubernetes/bin/sandglass
            containerRuntimeVersion | containerd://1.6.20~ds1   | NOTE | not supported: the kubelet uses containerd://1.6.20~ds1
            containerRuntimeVersion | cri-o://1.33.2            | NOTE | not supported: the kubelet uses cri-o://
            containerRuntimeVersion | docker://28.1.1           | NOTE | not supported: the kubelet uses docker://
            containerRuntimeVersion | ''                        | NOTE | names no runtime yet
            osImage                 | Talos (v1.11.2)           | NOTE | not supported: Talos takes
            osImage                 | Bottlerocket OS 1.47.0 (aws-k8s-1.33) | NOTE | not supported: Bottlerocket writes
            operatingSystem         | windows                   | NOTE | not supported: it runs windows
            architecture            | arm64                     | NOTE | not supported: it is arm64
            """)
    void nodeIsJudgedByWhatItsKubeletReports(String field, String value, Finding.Status status, String words) {
        report(field, value);

        assertIs(NodeDiagnosis.beforeInstall(node), status, words);
    }

    @Test
    void agentIsToBeKeptOffOnlyWhereTheChartWouldPutIt() {
        json.withObject("/metadata/labels").put("eks.amazonaws.com/compute-type", "fargate");
        assertThat(NodeDiagnosis.beforeInstall(node).message()).contains("virtual node", "agent.nodeSelector");

        report("architecture", "arm64");
        assertThat(NodeDiagnosis.beforeInstall(node).message()).doesNotContain("agent.nodeSelector");
    }

    @Test
    void onlyLastingTaintsNeedTolerations() {
        taint("""
                - {key: dedicated, effect: NoSchedule}
                - {key: soft, effect: PreferNoSchedule}
                - {key: node.kubernetes.io/not-ready, effect: NoExecute}
                """);

        assertThat(NodeDiagnosis.beforeInstall(node).message())
                .endsWith("runtimeClass.tolerations must cover dedicated");
    }

    @Test
    void installedNodeThatIsNotSupportedSaysWhy() {
        report("osImage", "Talos (v1.11.2)");

        assertIs(USUAL.of(node, null), Finding.Status.NOTE, "gets no sandboxes; it is not supported: Talos");
        assertIs(USUAL.of(node, agent), Finding.Status.FAULT, "it is not supported: Talos");
    }

    @Test
    void dataDirIsAdvisedUntilItIsSet() {
        report("osImage", "Container-Optimized OS from Google");
        selfTest(false);
        assertIs(USUAL.of(node, agent), Finding.Status.FAULT, "set agent.dataDir=");

        agent.withObject("/spec")
                .withArrayProperty("volumes")
                .add(yaml("hostPath: {path: /home/kubernetes/bin/sandglass}"));
        assertThat(USUAL.of(node, agent).message()).doesNotContain("agent.dataDir");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sand  | true  | 1  | false |       | NOTE  | it is starting
            sand  | true  | 1  | true  | true  | NOTE  | it is starting
            sand  | true  | 1  | true  | false | FAULT | its self-test has failed: the cause
            sand  | true  | 20 | false |       | FAULT | no agent to lift its start-up taint
            sand  | true  | 20 | true  |       | FAULT | no self-test yet
            sand  | true  | 20 | true  | true  | FAULT | has not lifted its start-up taint
            sand  | false | 1  | false |       | FAULT | it is sent sandboxes, but has no agent
            sand  | false | 1  | true  | true  | OK    | its self-test has passed
            other | false | 1  | true  | true  | NOTE  | sandboxes go only to nodes with pool=sand
            other | false | 1  | false |       | NOTE  | it has no agent
            """)
    void nodeOfAnAutoscaledPool(
            String pool,
            boolean tainted,
            int minutesOld,
            boolean hasAgent,
            Boolean passed,
            Finding.Status status,
            String words) {
        json.withObject("/metadata/labels").put("pool", pool);
        taint(tainted ? STARTUP_TAINT : "[]");
        if (passed != null) {
            selfTest(passed);
        }
        NodeDiagnosis diagnosis = new NodeDiagnosis(Map.of("pool", "sand"), CREATED.plusSeconds(60L * minutesOld));

        assertIs(diagnosis.of(node, hasAgent ? agent : null), status, words);
    }

    private void report(String field, String value) {
        json.withObject("/status/nodeInfo").put(field, value);
    }

    private void taint(String taints) {
        json.withObject("/spec")
                .set("taints", yaml("taints:\n" + taints.indent(2)).get("taints"));
    }

    private void selfTest(boolean passed) {
        json.withObject("/metadata/labels").put(Names.NODE_READY_LABEL, Boolean.toString(passed));
        json.withObject("/metadata/annotations")
                .put(Names.SELF_TEST_ANNOTATION, new SelfTestReport(passed, "the cause", "1", null).toJson());
    }

    private static void assertIs(Finding finding, Finding.Status status, String words) {
        assertThat(finding.message()).contains(words);
        assertThat(finding.status()).isEqualTo(status);
    }
}
