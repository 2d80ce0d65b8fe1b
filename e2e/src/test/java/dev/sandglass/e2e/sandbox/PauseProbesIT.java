package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@EndToEnd
class PauseProbesIT {
    private static final String SERVER =
            "podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [{name: web,"
                    + " image: 'busybox:stable', command: [httpd, -f, -p, '8080'], %s}]}}";

    @Test
    void pauseThatALivenessProbeWouldTurnIntoAKillIsRefused(TestNamespace namespace) {
        String spec = SERVER.formatted("livenessProbe: {tcpSocket: {port: 8080}, failureThreshold: 600}");
        SandboxHandle sandbox = SandboxHandle.create(namespace, "live", spec + ", state: Paused");

        JsonNode status = sandbox.await("PauseRefused");

        assertThat(status.get("phase").asText()).isEqualTo("Running");
        assertThat(condition(status, "Paused", "status")).isEqualTo("False");
        assertThat(condition(status, "Stalled", "message")).contains("livenessProbe of container web");
        assertThat(namespace.exec("live", "echo", "awake")).isEqualTo("awake");
        assertThat(sandbox.edit(spec).await("Running").get("starts").asInt()).isEqualTo(1);
    }

    @Test
    void execLivenessProbeDoesNotEndAPause(TestNamespace namespace) throws InterruptedException {
        String spec = SERVER.formatted(
                "livenessProbe: {exec: {command: ['true']}, periodSeconds: 2, timeoutSeconds: 600, failureThreshold: 1}");
        SandboxHandle sandbox = SandboxHandle.create(namespace, "probed", spec + ", state: Paused");
        sandbox.await("Paused");

        // Several periods. The kubelet tells of a probe that could not run only in its log.
        Thread.sleep(Duration.ofSeconds(7).toMillis());

        Guests.resume(namespace, "probed");
        assertThat(namespace.exec("probed", "echo", "awake")).isEqualTo("awake");
        assertThat(namespace.events("probed")).noneMatch(event -> "Killing".equals(event.getReason()));
        assertThat(sandbox.pod().getStatus().getContainerStatuses().get(0).getRestartCount())
                .isZero();
    }

    @Test
    void failingReadinessProbeLeavesAPausedSandboxReady(TestNamespace namespace) {
        String spec = SERVER.formatted(
                "readinessProbe: {httpGet: {port: 8080, path: /etc/passwd}, periodSeconds: 1, failureThreshold: 2}");
        SandboxHandle sandbox = SandboxHandle.create(namespace, "ready", spec + ", state: Paused");
        assertThat(sandbox.await("Paused").has("readyAt")).isTrue();

        eventually("the probe to fail").until(() -> !Readiness.isPodReady(sandbox.pod()));

        JsonNode status = sandbox.get().get("status");
        assertThat(condition(status, "Ready", "status")).isEqualTo("True");
        assertThat(condition(status, "Paused", "reason")).isEqualTo("ClockRunning");
        assertThat(sandbox.edit(spec).await("Running").get("starts").asInt()).isEqualTo(1);
    }
}
