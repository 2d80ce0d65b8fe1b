package dev.sandglass.controller.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodDiagnosisTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            422 | spec.containers[0].name: Invalid value | INVALID_POD
            403 | failed quota: q: must specify limits   | INVALID_POD
            403 | violates PodSecurity "restricted"      | POD_SECURITY
            403 | exceeded quota: q                      | QUOTA_EXCEEDED
            500 | failed calling webhook                 | POD_REFUSED
            """)
    void sortsRefusals(int code, String message, Reason reason) {
        Verdict verdict = PodDiagnosis.ofRefusal(code, message);
        assertThat(verdict.reason()).isEqualTo(reason);
        assertThat(verdict.message()).contains(message);
    }

    @ParameterizedTest
    @CsvSource({
        "ErrImagePull, IMAGE_PULL_FAILED, the cause",
        "InvalidImageName, INVALID_POD, the cause",
        "CreateContainerConfigError, CONTAINER_ERROR, the cause",
        "CrashLoopBackOff, CONTAINER_ERROR, with code 3 (Error); see kubectl logs box -c init"
    })
    void liftsAContainersError(String waiting, Reason reason, String message) {
        PodView pod = pod("""
                initContainerStatuses: [{name: init, state: {waiting: {reason: %s, message: the cause}},
                  lastState: {terminated: {exitCode: 3, reason: Error}}}]""".formatted(waiting));

        Verdict verdict = PodDiagnosis.ofTrouble(pod, Surroundings.NONE).orElseThrow();
        assertThat(verdict.reason()).isEqualTo(reason);
        assertThat(verdict.message()).contains(message);
    }

    @Test
    void failedSelfTestExplainsAnUnschedulablePod() {
        Node node = new NodeBuilder()
                .withNewMetadata()
                .withName("n1")
                .addToAnnotations(Names.SELF_TEST_ANNOTATION, new SelfTestReport(false, "arm64", null, null).toJson())
                .endMetadata()
                .build();
        PodView pod = pod("conditions: [{type: PodScheduled, status: 'False'}]");

        Verdict verdict = PodDiagnosis.ofTrouble(pod, new Surroundings(List.of(), List.of(node)))
                .orElseThrow();
        assertThat(verdict.reason()).isEqualTo(Reason.NO_READY_NODE);
        assertThat(verdict.message()).contains("n1: arm64");
    }

    @Test
    void nodesRefusalCountsOnlyUntilThePodHasASandbox() {
        Event event = new EventBuilder()
                .withReason(Surroundings.SANDBOX_FAILED)
                .withMessage("rpc error: OCI runtime create failed: sandglass: the agent is not running: unknown")
                .build();
        Surroundings surroundings = new Surroundings(List.of(event), List.of());

        assertThat(PodDiagnosis.ofTrouble(pod("phase: Pending"), surroundings))
                .contains(Reason.RUNTIME_ERROR.because(
                        "The node could not start the sandbox, and will try again: the agent is not running"));
        assertThat(PodDiagnosis.ofTrouble(
                        pod("conditions: [{type: PodReadyToStartContainers, status: 'True'}]"), surroundings))
                .isEmpty();
    }

    private static PodView pod(String status) {
        return new PodView(
                new KubernetesSerialization().unmarshal("metadata: {name: box}\nstatus: {" + status + "}", Pod.class));
    }
}
