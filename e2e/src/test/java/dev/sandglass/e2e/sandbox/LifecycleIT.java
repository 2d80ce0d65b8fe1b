package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@EndToEnd
class LifecycleIT {
    private static String inYear(int year) {
        return BUSYBOX + ", clock: {start: '" + year + "-06-01T00:00:00Z'}";
    }

    @Test
    void imageGivesASafePodThatGoesWithItsSandbox(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "plain", BUSYBOX);
        JsonNode status = sandbox.await("Running");

        assertThat(status.has("clock")).isFalse();
        assertThat(status.path("podIP").asText())
                .isEqualTo(sandbox.pod().getStatus().getPodIP());
        assertThat(sandbox.pod().getMetadata().getLabels()).containsEntry("sandglass.dev/sandbox", "plain");
        assertThat(sandbox.pod().getSpec().getEnableServiceLinks()).isFalse();
        assertThat(namespace
                        .tryExec("plain", "ls", "/var/run/secrets/kubernetes.io")
                        .output())
                .contains("No such file");
        assertThat(namespace.kubectl("get", "sbx").output())
                .matches(
                        "NAME +PHASE +READY +CLOCK +POD +AGE +LAG +WAITING EDIT\nplain +Running +True +node +plain +\\w+");

        namespace.kubectl("delete", "sbx/plain").output();
        sandbox.awaitNoPod();
    }

    @Test
    void editWaitsForTheNextStartUnlessThePolicyIsRecreate(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "edited", inYear(2001));
        sandbox.await("Running");

        JsonNode waiting = sandbox.edit(inYear(2002)).await("Running");
        assertThat(condition(waiting, "UpToDate", "status")).isEqualTo("False");
        assertThat(waiting.at("/clock/start").asText()).startsWith("2001");
        assertThat(sandbox.year()).isEqualTo("2001");
        assertThat(namespace.kubectl("get", "sbx").output()).endsWith(" clock 2002-06-01T00:00:00Z");

        JsonNode restarted = sandbox.edit(inYear(2003) + ", updatePolicy: Recreate, onPodLost: Fail")
                .await("Running");
        assertThat(restarted.path("starts").asInt()).isEqualTo(2);
        assertThat(condition(restarted, "UpToDate", "status")).isEqualTo("True");
        assertThat(restarted.has("waitingEdit")).isFalse();
        assertThat(sandbox.year()).isEqualTo("2003");
    }

    @Test
    void lostPodIsReplacedFromTheSpecOrFailsTheSandbox(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "lost", inYear(2001));
        sandbox.await("Running");
        sandbox.edit(inYear(2002)).await("Running");

        namespace.client().pods().withName("lost").evict();
        sandbox.await("Running", 2);
        assertThat(sandbox.year()).isEqualTo("2002");
        sandbox.awaitEvent("ReplacingPod");

        sandbox.edit(inYear(2002) + ", onPodLost: Fail").await("Running");
        namespace.kubectl("delete", "pod/lost").output();
        JsonNode failed = sandbox.await("PodLost");
        assertThat(failed.path("phase").asText()).isEqualTo("Failed");
        assertThat(failed.path("starts").asInt()).isEqualTo(2);
        assertThat(sandbox.pod()).isNull();
    }

    @Test
    void podWhoseSandboxCrashedIsLostAlthoughTheKubeletRestartsIt(TestNamespace namespace, TestCluster cluster) {
        SandboxHandle sandbox = SandboxHandle.create(
                namespace,
                "crashed",
                "podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [{name: a, %s, stdin: true}]}}"
                        .formatted(BUSYBOX));
        JsonNode before = sandbox.await("Running");

        Sentry.of(cluster, namespace, "crashed").kill();

        assertThat(sandbox.await("Running", 2).get("podUid")).isNotEqualTo(before.get("podUid"));
        namespace.awaitEventSaying("crashed", "sandbox crashed");
    }

    @Test
    void failingCommandFailsTheSandboxAndKeepsItsLogs(TestNamespace namespace) {
        JsonNode status = SandboxHandle.create(namespace, "fails", BUSYBOX + ", command: [sh, -c, 'echo bye; exit 7']")
                .await("PodFailed");

        assertThat(status.path("phase").asText()).isEqualTo("Failed");
        assertThat(status.path("exitCode").asInt()).isEqualTo(7);
        assertThat(condition(status, "Stalled", "message")).contains("code 7", "kubectl logs fails");
        assertThat(namespace.kubectl("logs", "fails").output()).isEqualTo("bye");
    }

    @Test
    void nothingIsWrittenForATemplateThatTheServerDefaults(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "quiet", """
                updatePolicy: Recreate, clock: {offset: '4000000000.123456789'},
                podTemplate: {spec: {containers: [{name: a, %s, stdin: true, ports: [{containerPort: 80}],
                  resources: {limits: {cpu: 0.5}}, readinessProbe: {exec: {command: ['true']}, timeoutSeconds: 30}}]}}""".formatted(BUSYBOX));
        sandbox.await("Running");
        sandbox.awaitEvent("Running");
        JsonNode before = sandbox.get();

        // Each touch of the pod is a reconcile.
        eventually("the Sandbox to stay as it is").during(Duration.ofSeconds(5)).untilAsserted(() -> {
            namespace
                    .kubectl("annotate", "--overwrite", "pod/quiet", "touched=" + System.nanoTime())
                    .output();
            assertThat(sandbox.get()).isEqualTo(before);
        });
    }
}
