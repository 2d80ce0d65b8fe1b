package dev.sandglass.controller.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.node.TestNodes;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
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

        Verdict verdict = PodDiagnosis.ofTrouble(pod, PodContext.NONE).orElseThrow();
        assertThat(verdict.reason()).isEqualTo(reason);
        assertThat(verdict.message()).contains(message);
    }

    /** The selector has the RuntimeClass's: the self-test's label, or an instance type for an autoscaler. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ready      |                       | NO_READY_NODE | No node has passed its self-test yet
            ready      | a/t/new b/t/refused   | NO_READY_NODE | No node has passed its self-test (b: arm64)
            ready      | a/t/x b/t/refused     | UNSCHEDULABLE | The pod fits no node: full
            ready type | a/u/x b/t/refused     | NO_READY_NODE | type=t} has passed its self-test (b: arm64)
            type       |                       | UNSCHEDULABLE | waits for one with the labels {node.kubernetes.io/instance-type=t} to join: full
            type       | a/u/refused           | UNSCHEDULABLE | waits for one with the labels
            type       | a/u/refused b/t/new   | NO_READY_NODE | type=t} has passed its self-test yet
            type       | a/u/x b/t/refused     | NO_READY_NODE | type=t} has passed its self-test (b: arm64)
            type       | a/t/x b/t/refused     | UNSCHEDULABLE | The pod fits no node: full
            """)
    void nodesExplainAnUnschedulablePod(String selector, String nodes, Reason reason, String message) {
        PodView pod = pod("conditions: [{type: PodScheduled, status: 'False', message: full}]");
        if (selector.contains("ready")) {
            pod.pod().getSpec().getNodeSelector().put(Names.NODE_READY_LABEL, "true");
        }
        if (selector.contains("type")) {
            pod.pod().getSpec().getNodeSelector().put("node.kubernetes.io/instance-type", "t");
        }

        Verdict verdict = PodDiagnosis.ofTrouble(pod, new PodContext(List.of(), TestNodes.of(nodes)))
                .orElseThrow();
        assertThat(verdict.reason()).isEqualTo(reason);
        assertThat(verdict.message()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            128Mi |      | ran out of memory (OOMKilled) with a limit of 128Mi; raise resources.limits.memory
            128Mi | 1Gi  | with a limit of 128Mi for c0 and 1Gi for c1; raise resources.limits.memory
                  | 1Gi  | with a limit of 1Gi for c1; raise resources.limits.memory
                  |      | with no limit of its own; set resources.limits.memory
            """)
    void oneContainerKilledForMemoryNamesTheLimits(String first, String second, String message) {
        PodView pod = pod("""
                phase: Failed, containerStatuses: [{name: c0, state: {terminated: {exitCode: 128, reason: Error}}}],
                initContainerStatuses: [{name: side, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}]""");
        pod.pod().getSpec().getContainers().add(limitedTo("c0", first));
        if (second != null) {
            pod.pod().getSpec().getInitContainers().add(limitedTo("c1", second));
        }

        Verdict verdict = PodDiagnosis.ofOutOfMemory(pod).orElseThrow();
        assertThat(verdict.reason()).isEqualTo(Reason.OUT_OF_MEMORY);
        assertThat(verdict.message()).contains(message);
    }

    private static Container limitedTo(String name, String memory) {
        String resources = memory == null ? "" : "resources: {limits: {memory: " + memory + "}}";
        return new KubernetesSerialization().unmarshal("name: " + name + "\n" + resources, Container.class);
    }

    @Test
    void handlerThatContainerdLacksIsPassingTrouble() {
        Event event = new EventBuilder()
                .withMessage("rpc error: unable to get OCI runtime: no runtime for \"sandglass\" is configured")
                .build();

        Verdict verdict = PodDiagnosis.ofTrouble(pod("phase: Pending"), new PodContext(List.of(event), Nodes.NONE))
                .orElseThrow();
        assertThat(verdict.reason().kind()).isEqualTo(Reason.Kind.TROUBLE);
        assertThat(verdict.message()).endsWith("until the node's agent has added it");
    }

    @Test
    void nodesRefusalCountsOnlyUntilThePodHasASandbox() {
        Event event = new EventBuilder()
                .withReason(PodContext.SANDBOX_FAILED)
                .withMessage("rpc error: OCI runtime create failed: sandglass: the agent is not running: unknown")
                .build();
        PodContext context = new PodContext(List.of(event), Nodes.NONE);

        assertThat(PodDiagnosis.ofTrouble(pod("phase: Pending"), context))
                .contains(Reason.RUNTIME_ERROR.because(
                        "The node could not start the sandbox, and will try again: the agent is not running"));
        assertThat(PodDiagnosis.ofTrouble(
                        pod("conditions: [{type: PodReadyToStartContainers, status: 'True'}]"), context))
                .isEmpty();
    }

    private static PodView pod(String status) {
        return new PodView(new KubernetesSerialization()
                .unmarshal("metadata: {name: box}\nspec: {}\nstatus: {" + status + "}", Pod.class));
    }
}
