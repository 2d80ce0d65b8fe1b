package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.host.Result;
import dev.sandglass.e2e.image.Images;
import dev.sandglass.e2e.local.Stack;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import dev.sandglass.e2e.tools.Tools;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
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
        namespace.kubectl("delete", "sandbox", "hooked", "--cascade=foreground").output();

        assertThat(namespace.events("hooked")).noneMatch(event -> "FailedPreStopHook".equals(event.getReason()));
        eventually("the hook's call")
                .until(() -> namespace.tryExec("peer", "ls", "/called").succeeded());
    }
}
