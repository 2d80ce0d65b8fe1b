package dev.sandglass.e2e.operations;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SharedClock;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import dev.sandglass.node.install.RestartLease;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** What the chart's roles and its admission policy let users and agents do. */
@EndToEnd
class RightsIT {
    private static final String AS_AGENT = "--as=system:serviceaccount:" + Release.NAMESPACE + ":sandglass-agent";
    private static final String TAINT = "{spec: {taints: [{key: %s, effect: %s}]}}";

    private static String may(TestNamespace namespace, String user, String... what) {
        return namespace
                .kubectl("auth", "can-i", "--as=" + user)
                .withAll(List.of(what))
                .run()
                .stdout()
                .strip();
    }

    @Test
    void clusterRolesCoverTheResourcesAndNoStatus(TestNamespace namespace) {
        for (String role : List.of("view", "edit", "admin")) {
            namespace
                    .kubectl("create", "rolebinding", role, "--clusterrole=" + role, "--user=" + role)
                    .output();
            String writes = role.equals("view") ? "no" : "yes";
            for (String resource : List.of("sbx", "sandboxpools", "sandboxsnapshots", "sandboxclocks")) {
                eventually(role + " to list " + resource)
                        .until(() -> may(namespace, role, "list", resource).equals("yes"));
                assertThat(may(namespace, role, "create", resource)).isEqualTo(writes);
                assertThat(may(namespace, role, "patch", resource, "--subresource=status"))
                        .isEqualTo("no");
            }
            assertThat(may(namespace, role, "patch", "sandboxpools", "--subresource=scale"))
                    .isEqualTo(writes);
        }
    }

    @Test
    void authorOfSandboxesForgesNoReportPassesNoFlagAndStaysInsidePodSecurity(
            TestCluster cluster, TestNamespace namespace) {
        cluster.kubectl("label", "namespace", namespace.name(), "pod-security.kubernetes.io/enforce=baseline")
                .output();
        namespace
                .kubectl("create", "rolebinding", "author", "--clusterrole=sandglass-edit", "--user=author")
                .output();
        eventually("the role")
                .until(() -> may(namespace, "author", "create", "sbx").equals("yes"));
        String template =
                "podTemplate: {metadata: {annotations: {%s}}, spec: {volumes: [%s], containers: [{name: main, image: 'busybox:stable'}]}}";
        Map<String, String> attempts = Map.of(
                "report", template.formatted("sandglass.dev/report: '{}'", ""),
                "flag", template.formatted("dev.gvisor.flag.network: host", ""),
                "volume", template.formatted("", "{name: node, hostPath: {path: /tmp}}"));

        attempts.forEach((name, spec) -> {
            Result result = namespace
                    .kubectl("create", "--as=author", "--filename=-")
                    .input(SandboxHandle.manifest(name, spec))
                    .run();
            SandboxHandle sandbox = new SandboxHandle(namespace, name);
            String message = result.succeeded()
                    ? SandboxHandle.condition(
                            sandbox.await(name.equals("volume") ? "PodSecurity" : "InvalidSpec"), "Stalled", "message")
                    : result.stderr();
            assertThat(message).containsAnyOf("hostPath", "sandglass.dev/", "dev.gvisor.");
            assertThat(sandbox.pod()).isNull();
        });

        namespace.kubectl("create", "--as=author", "--filename=-").input("""
                ---
                {apiVersion: sandglass.dev/v1alpha1, kind: SandboxSnapshot, metadata: {name: forged}, spec: {sandbox: none},
                 status: {phase: Ready, digest: 'sha256:0'}}""").output();
        assertThat(namespace.get("sandboxsnapshot/forged").path("status").has("digest"))
                .isFalse();
        assertThat(may(namespace, "author", "patch", "pods")).isEqualTo("no");
    }

    @Test
    void agentWritesOnlyTheReportsOfItsOwnNode(TestCluster cluster, TestNamespace namespace) throws IOException {
        assumeTrue(cluster.nodes().size() > 1, "it needs two nodes");
        SandboxHandle box = SandboxHandle.create(namespace, "box", SandboxHandle.BUSYBOX);
        String name = box.await("Running").get("nodeName").asText();
        HasMetadata snapshot =
                SnapshotHandle.capture(namespace, "saved", "sandbox: box").get();
        HasMetadata node = cluster.client().nodes().withName(name).get();
        HasMetadata pod = box.pod();

        try (KubernetesClient own = agentOn(cluster, name::equals);
                KubernetesClient other = agentOn(cluster, Predicate.not(name::equals))) {
            Map.of(
                            "{metadata: {labels: {sandglass.dev/ready: null}, annotations: {sandglass.dev/self-test: '{}'}}}",
                            node,
                            TAINT.formatted(Names.STARTUP_TAINT, "NoSchedule"),
                            node,
                            "{metadata: {annotations: {sandglass.dev/report: '{}'}}}",
                            pod,
                            "{status: {report: {failure: {reason: DataUnavailable, message: lost}}}}",
                            snapshot)
                    .forEach((patch, resource) -> {
                        dryRun(own, resource, patch);
                        assertThatThrownBy(() -> dryRun(other, resource, patch), patch)
                                .hasMessageContaining("only about its own node");
                    });
            Map.of(
                            "{spec: {unschedulable: true}}",
                            node,
                            TAINT.formatted(Names.STARTUP_TAINT, "NoExecute"),
                            node,
                            TAINT.formatted("another", "NoSchedule"),
                            node,
                            "{metadata: {labels: {kubernetes.io/os: null}}}",
                            node,
                            "{metadata: {annotations: {another: value}}}",
                            node,
                            "{metadata: {annotations: {sandglass.dev/state: paused}}}",
                            pod,
                            "{metadata: {labels: {app: another}}}",
                            pod,
                            "{metadata: {finalizers: [example.com/kept]}}",
                            pod,
                            "{status: {message: another}}",
                            pod,
                            "{status: {podTemplate: {spec: {serviceAccountName: another}}}}",
                            snapshot)
                    .forEach((patch, resource) -> assertThatThrownBy(() -> dryRun(own, resource, patch), patch)
                            .hasMessageContaining("an agent may"));

            RestartLease turns = new RestartLease(own, name, Clock.systemUTC());
            assertThatThrownBy(new RestartLease(other, name, Clock.systemUTC())::take)
                    .hasMessageContaining("only about its own node");
            turns.take();
            turns.end();
            Lease lease = own.leases().withName("sandglass-restart").get();
            assertThat(lease.getSpec().getHolderIdentity()).isNull();
            lease.setMetadata(new ObjectMetaBuilder().withName("another").build());
            lease.getSpec().setHolderIdentity(name);
            assertThatThrownBy(own.resource(lease)::create).hasMessageContaining("only the Lease sandglass-restart");

            dryEvent(own, "Node", name);
            assertThatThrownBy(() -> dryEvent(other, "Node", name)).hasMessageContaining("only about its own node");
            assertThatThrownBy(() -> dryEvent(own, "Pod", name)).hasMessageContaining("only about its node");
        }
        assertThat(cluster.kubectl("label", "node", name, "sandglass.dev/ready-", "--dry-run=server", AS_AGENT)
                        .run()
                        .stderr())
                .as("the answer to an agent's account that names no node")
                .contains("only about its own node");
    }

    @Test
    void anyAgentTellsOfDamageInTheBucketAndChangesNothingElseThere(TestCluster cluster, TestNamespace namespace) {
        SnapshotHandle snapshot = SnapshotHandle.create(namespace, "far", "sandbox: none");
        snapshot.await("WaitingForSandbox");
        namespace
                .kubectl("patch", "sandboxsnapshot", "far", "--subresource=status", "--type=merge", "--patch", """
                {"status": {"nodeName": "elsewhere", "order": {"podName": "none", "podUid": "none", "type": "memory"},
                 "report": {"captured": {"capturedAt": "2026-01-01T00:00:00Z", "guestTime": "2026-01-01T00:00:00Z",
                  "storage": "Bucket", "sizeBytes": 1, "digest": "sha256:0", "engine": {"version": "1", "digest": "sha256:0"}}}}}""")
                .output();
        snapshot.await("Captured");

        try (KubernetesClient agent = agentOn(cluster, node -> true)) {
            dryRun(agent, snapshot.get(), "{status: {report: {failure: {reason: DataUnavailable, message: lost}}}}");
            for (String status :
                    List.of("report: {captured: {digest: 'sha256:1'}}", "report: null", "digest: 'sha256:1'")) {
                assertThatThrownBy(() -> dryRun(agent, snapshot.get(), "{status: {" + status + "}}"), status)
                        .hasMessageContaining("an agent may");
            }
        }
    }

    @Test
    void agentWritesOnlyItsOwnNodesEntryInAClock(TestCluster cluster, TestNamespace namespace) {
        String node = cluster.nodes().get(0);
        SandboxClock clock = SharedClock.create(namespace, "shared", "").get();

        try (KubernetesClient agent = agentOn(cluster, node::equals)) {
            dryRun(agent, clock, "{status: {nodes: {%s: {followers: 1}}}}".formatted(node));
            for (String status : List.of("nodes: {another: {followers: 1}}", "order: {advanced: 1}", "order: null")) {
                assertThatThrownBy(() -> dryRun(agent, clock, "{status: {" + status + "}}"), status)
                        .hasMessageContaining("only its own node's entry");
            }
        }
    }

    private static void dryEvent(KubernetesClient agent, String kind, String name) {
        Event event = new EventBuilder()
                .withNewMetadata()
                .withGenerateName("dry-")
                .withNamespace("default")
                .endMetadata()
                .withNewInvolvedObject()
                .withKind(kind)
                .withName(name)
                .endInvolvedObject()
                .build();
        agent.resource(event).dryRun().create();
    }

    private static void dryRun(KubernetesClient agent, HasMetadata resource, String patch) {
        PatchContext dry = PatchContext.of(PatchType.JSON_MERGE);
        dry.setDryRun(List.of("All"));
        String json = agent.getKubernetesSerialization()
                .unmarshal("---\n" + patch, JsonNode.class)
                .toString();
        var target = agent.resource(resource);
        (resource.getKind().equals("Node") ? target : target.subresource("status")).patch(dry, json);
    }

    private static KubernetesClient agentOn(TestCluster cluster, Predicate<String> node) {
        Pod agent = cluster.agent().pods().stream()
                .filter(pod -> node.test(pod.getSpec().getNodeName()))
                .findFirst()
                .orElseThrow();
        Config admin = cluster.client().getConfiguration();
        Config config = Config.empty();
        config.setMasterUrl(admin.getMasterUrl());
        config.setNamespace(Release.NAMESPACE);
        config.setCaCertData(admin.getCaCertData());
        config.setCaCertFile(admin.getCaCertFile());
        config.setOauthToken(cluster.kubectl("create", "token", "sandglass-agent", "--namespace", Release.NAMESPACE)
                .with(
                        "--bound-object-kind=Pod",
                        "--bound-object-name",
                        agent.getMetadata().getName())
                .output());
        return new KubernetesClientBuilder().withConfig(config).build();
    }
}
