package dev.sandglass.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.cli.FakeCluster.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorVerbTest {
    private static final String CONTROLLER = "/apis/apps/v1/deployments";
    private static final String RUNTIME_CLASS = "/apis/node.k8s.io/v1/runtimeclasses/gvisor-sandglass";
    private static final String REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
    private static final String AGENTS = "/apis/apps/v1/daemonsets";
    private static final String POD_SECURITY = "pods are forbidden: violates PodSecurity \"baseline:latest\"";
    private static final String PASSED = "{\"passed\": true, \"message\": \"\", \"engineVersion\": \"2024\"}";

    private final FakeCluster cluster;

    DoctorVerbTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @BeforeEach
    void healthy() {
        cluster.answer("/version", "{minor: '34+', gitVersion: v1.34.3}");
        cluster.answer(
                "/apis/sandglass.dev/v1alpha1",
                "resources: [{name: sandboxes}, {name: sandboxpools}, {name: sandboxsnapshots}, {name: sandboxclocks}]");
        cluster.answer(RUNTIME_CLASS, "handler: sandglass");
        controller(1, 1);
        agents(1, 1);
        cluster.answer("/api/v1/namespaces/ops/pods", "{}");
        node(true, PASSED);
        cluster.answer("/api/v1/pods", """
                items:
                  - metadata: {namespace: ops, name: agent-1}
                    spec: {nodeName: one}
                    status: {conditions: [{type: Ready, status: "True"}]}
                """);
        cluster.answer(REVIEWS, "status: {allowed: true}");
    }

    @Test
    void healthyClusterPassesEachCheck() {
        Outcome outcome = cluster.run("doctor -o json");

        JsonNode report = FakeCluster.yaml(outcome.stdout());
        assertThat(report.findValuesAsText("check"))
                .containsExactly("cluster", "CRDs", "RuntimeClass", "controller", "node/one", "rights");
        assertThat(report.findValuesAsText("status")).containsOnly("ok");
        assertThat(outcome.exitCode()).isZero();
    }

    @Test
    void missingPartsAreNamed() {
        cluster.answer("/apis/sandglass.dev/v1alpha1", "resources: [{name: sandboxes}]");
        cluster.refuse(RUNTIME_CLASS, 404, "not found");
        cluster.answer(CONTROLLER, "items: []");

        assertFaults(
                "missing: SandboxPool, SandboxSnapshot, SandboxClock; install",
                "gvisor-sandglass is missing",
                "Deployment is missing");
    }

    @Test
    void controllerThatDoesNotRunComesWithItsCommand() {
        controller(0, 0);
        assertFaults("kubectl -n ops scale deployment/controller --replicas=1");

        controller(1, 0);
        assertFaults("0 of 1 ready", "kubectl -n ops logs deployment/controller");
    }

    @Test
    void namespaceThatIsNotServedIsAFault() {
        cluster.answer(CONTROLLER, """
                items:
                  - spec: {template: {spec: {containers: [{args: [--lease-namespace=team, --namespace=a, --namespace=b]}]}}}
                    status: {readyReplicas: 1}
                """);

        assertFaults("it serves only a, b", "add team to the chart's watchNamespaces");
        assertThat(cluster.run("doctor -n b").exitCode()).isZero();
    }

    @Test
    void failedSelfTestIsQuoted() {
        node(false, "{\"passed\": false, \"message\": \"KVM is refused\"}");

        assertFaults("self-test has failed: KVM is refused; see kubectl -n ops logs agent-1", "no node can start");
    }

    @Test
    void labelledNodeWithoutAnAgentIsAFault() {
        cluster.answer("/api/v1/pods", "items: []");

        assertFaults("kubectl label node one sandglass.dev/ready-");
    }

    @Test
    void whatMayNotBeReadIsNoFault() {
        cluster.refuse("/api/v1/nodes", 403, "you cannot list nodes");

        Outcome outcome = cluster.run("doctor");

        assertThat(outcome.stdout()).containsPattern("note +nodes +not checked: you cannot list nodes");
        assertThat(outcome.exitCode()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "sandglass.dev, sandboxes, '', create get list watch patch delete",
        "sandglass.dev, sandboxsnapshots, '', create get list watch patch delete",
        "sandglass.dev, sandboxclocks, '', create get list watch patch delete",
        "sandglass.dev, sandboxpools, '', create get list watch patch delete",
        "'', pods, '', get",
        "'', pods, log, get",
        "'', pods, exec, get create"
    })
    void eachLackingRightIsNamed(String group, String resource, String subresource, String verbs) {
        String denied = "{namespace: team, group: '%s', resource: %s, subresource: '%s'}"
                .formatted(group, resource, subresource);
        cluster.answer(REVIEWS, request -> {
            ObjectNode asked = FakeCluster.yaml(request.body()).withObject("/spec/resourceAttributes");
            asked.remove("verb");
            return FakeCluster.yaml("status: {allowed: %s}".formatted(!asked.equals(FakeCluster.yaml(denied))));
        });

        Outcome outcome = cluster.run("doctor");

        String noun = " " + resource + (subresource.isEmpty() ? "" : "/" + subresource);
        assertThat(outcome.stdout())
                .containsPattern("note +rights +you cannot " + verbs.replace(" ", noun + ", ") + noun + " in the");
        assertThat(outcome.exitCode()).isZero();
    }

    @Test
    void beforeAnInstallEachNodeIsJudged() {
        uninstalled();

        assertFaults("Deployment is missing", "no node can start a sandbox; install");
        assertThat(cluster.run("doctor").stdout()).containsPattern("ok +node/one +Sandglass can run here");
        Outcome outcome = cluster.run("doctor --before-install -o json");
        assertThat(FakeCluster.yaml(outcome.stdout()).findValuesAsText("check"))
                .containsExactly("cluster", "admission", "node/one");
        assertThat(outcome.exitCode()).isZero();
    }

    @Test
    void podSecurityIsTriedInADryRunWhereTheDefaultHolds() {
        uninstalled();
        cluster.refuse("/api/v1/namespaces/plain/pods", 403, POD_SECURITY);

        assertFaults("kubectl create namespace sandglass-system && kubectl label namespace sandglass-system pod-sec");
        assertThat(cluster.requests())
                .filteredOn(request -> request.path().endsWith("/plain/pods"))
                .singleElement()
                .satisfies(request -> assertThat(request.query()).isEqualTo("dryRun=All"));

        cluster.answer("/api/v1/namespaces/ops", "{}");
        assertThat(cluster.run("doctor --before-install --release-namespace ops")
                        .exitCode())
                .isZero();
        assertThat(cluster.run("doctor --release-namespace ../x").exitCode()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "User me cannot create resource pods, not checked: User me",
        "the webhook denied it, 'the agents may be refused, as a privileged pod is: the webhook'"
    })
    void otherRefusalOfTheDryRunIsANote(String refusal, String note) {
        uninstalled();
        cluster.refuse("/api/v1/namespaces/plain/pods", 403, refusal);

        Outcome outcome = cluster.run("doctor --before-install");

        assertThat(outcome.stdout()).containsPattern("note +admission +" + note);
        assertThat(outcome.exitCode()).isZero();
    }

    @Test
    void refusalOfTheAgentsIsAFaultOnceSomeAreMissing() {
        cluster.refuse("/api/v1/namespaces/ops/pods", 403, POD_SECURITY);
        Outcome outcome = cluster.run("doctor");
        assertThat(outcome.stdout()).containsPattern("note +admission +Pod Security will refuse the next agent");
        assertThat(outcome.exitCode()).isZero();

        agents(2, 1);
        assertFaults("Pod Security refuses the agents; run kubectl label namespace ops pod-security");

        cluster.refuse("/api/v1/namespaces/ops/pods", 403, "insufficient quota");
        assertFaults("the agents are refused: insufficient quota");

        agents(1, 1);
        assertThat(cluster.run("doctor").stdout()).doesNotContain("admission");
    }

    @Test
    void pendingControllerComesWithItsCause() {
        controller(1, 0);
        cluster.answer(
                "/api/v1/pods", "items: [{status: {conditions: [{reason: Unschedulable, message: too little cpu}]}}]");
        assertFaults("0 of 1 ready; it is Pending: too little cpu");

        cluster.answer("/api/v1/nodes", "items: [{status: {nodeInfo: {architecture: arm64}}}]");
        assertFaults("it is Pending, since it runs only on Linux on amd64", "add one that is Linux on amd64");
    }

    @Test
    void noNodeYetIsNoFaultWhenAnAutoscalerCanAddOne() {
        cluster.answer(RUNTIME_CLASS, "{handler: sandglass, scheduling: {nodeSelector: {pool: sand}}}");

        Outcome outcome = cluster.run("doctor");
        assertThat(outcome.stdout()).containsPattern("note +nodes +no node takes sandboxes yet.* pool=sand");
        assertThat(outcome.exitCode()).isZero();

        cluster.answer(AGENTS, "items: []");
        assertFaults("no node can start a sandbox");

        agents(1, 1);
        cluster.answer("/api/v1/nodes", "items: [{metadata: {name: two, labels: {pool: sand}}}]");
        assertFaults("kubectl label node two pool-", "no node can start a sandbox");
    }

    private void uninstalled() {
        cluster.refuse(RUNTIME_CLASS, 404, "not found");
        cluster.answer(CONTROLLER, "items: []");
        cluster.answer(AGENTS, "items: []");
        cluster.answer("/api/v1/namespaces", """
                items:
                  - metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: privileged}}
                  - metadata: {name: kube-system}
                  - metadata: {name: plain}
                """);
        cluster.answer("/api/v1/namespaces/plain/pods", "{}");
    }

    private void agents(int wanted, int scheduled) {
        cluster.answer(AGENTS, """
                items:
                  - metadata: {namespace: ops}
                    spec: {template: {spec: {hostPID: true}}}
                    status: {desiredNumberScheduled: %d, currentNumberScheduled: %d}
                """.formatted(wanted, scheduled));
    }

    private void assertFaults(String... messages) {
        Outcome outcome = cluster.run("doctor");

        assertThat(outcome.stdout()
                        .lines()
                        .filter(line -> line.startsWith("fault"))
                        .collect(Collectors.joining("\n")))
                .contains(messages);
        assertThat(outcome.exitCode()).isEqualTo(1);
    }

    private void controller(int wanted, int ready) {
        cluster.answer(
                CONTROLLER,
                "items: [{metadata: {namespace: ops, name: controller}, spec: {replicas: %d}, status: {readyReplicas: %d}}]"
                        .formatted(wanted, ready));
    }

    private void node(boolean labelled, String report) {
        cluster.answer("/api/v1/nodes", """
                items:
                  - metadata:
                      name: one
                      labels: {sandglass.dev/ready: "%s"}
                      annotations: {sandglass.dev/self-test: '%s'}
                    status:
                      conditions: [{type: Ready, status: "True"}]
                      nodeInfo: {containerRuntimeVersion: "containerd://2.1.4"}
                """.formatted(labelled, report));
    }
}
