package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import org.junit.jupiter.api.Test;

@Disruptive
class StopHookIT {
    @Test
    void pausedPodRunsItsStopHookWhileTheAgentIsDown(TestNamespace namespace, TestCluster cluster) {
        SandboxHandle peer = SandboxHandle.create(
                namespace, "peer", PROGRAMS + ", command: [nc, -ll, -p, '9000', -e, touch, /called]");
        String address = peer.await("Running").path("podIP").asText();
        SandboxHandle hooked = SandboxHandle.create(namespace, "hooked", """
                state: Paused, clock: {offset: 1d}, podTemplate: {spec: {containers: [{name: main, %s,
                  command: [sh, -c, 'trap exit TERM; sleep 1d & wait'],
                  lifecycle: {preStop: {exec: {command: [sh, -c, 'echo "é" >/dev/null && nc %s 9000 </dev/null']}}}}]}}
                """.formatted(PROGRAMS, address));
        hooked.await("Paused");

        cluster.agent().stop();
        assertThat(namespace.tryExec("hooked", "true").stderr()).contains("the sandbox is paused");
        namespace.kubectl("delete", "sbx", "hooked", "--cascade=foreground").output();

        assertThat(namespace.events("hooked")).noneMatch(event -> "FailedPreStopHook".equals(event.getReason()));
        eventually("the hook's call")
                .until(() -> namespace.tryExec("peer", "ls", "/called").succeeded());
    }
}
