package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.util.List;
import org.junit.jupiter.api.Test;

@EndToEnd
@AlsoOnOldStack
class OutOfMemoryIT {
    private static final String GREEDY = PROGRAMS + ", resources: {limits: {memory: 64Mi}},"
            + " command: [sh, -c, 'until test -e /grow; do sleep 0.1; done; exec ordinary hold 400']";

    @Test
    void onlyTheLargestProcessDiesAndTheLimitHoldsAfterwards(TestNamespace namespace) {
        SandboxHandle.create(namespace, "pod", """
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [
                  {name: a, %1$s, %2$s, command: [sh, -c, 'ordinary hold 16 & wait']},
                  {name: b, %1$s, %2$s, command: [sleep, 1d]}]}}
                """.formatted(PROGRAMS, "resources: {limits: {memory: 32Mi}}"))
                .await("Running");
        namespace.exec("pod", "sh", "-c", "echo work >/kept");

        for (String container : List.of("b", "a")) {
            Result greedy = namespace
                    .kubectl("exec", "pod", "--container", container, "--", "ordinary", "hold", "400")
                    .run();

            assertThat(greedy.exitCode()).isEqualTo(137);
            assertThat(greedy.stderr()).contains("out of memory", "ordinary");
        }
        assertThat(namespace.exec("pod", "sh", "-c", "cat /kept; pidof ordinary | wc -w"))
                .isEqualTo("work\n1");
    }

    @Test
    void sandboxWhoseFirstProcessIsTheLargestEndsAndStatusAndClientSayWhy(TestNamespace namespace, UserShell user) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "greedy", GREEDY);
        sandbox.await("Running");

        Result witness = user.sandglass("exec", "greedy", "--", "sh", "-c", "touch /grow; sleep 1d");

        JsonNode status = sandbox.await("OutOfMemory");
        assertThat(status.path("exitCode").asInt()).isEqualTo(137);
        assertThat(SandboxHandle.condition(status, "Ready", "message")).contains("out of memory", "64Mi");
        assertThat(witness.stderr()).contains("out of memory");
        assertThat(user.sandglass("exec", "greedy", "--", "true").stderr()).contains("out of memory");
    }

    @Test
    @Slow
    void smallProcessesDoNotDieForMemoryThatIsInFiles(TestNamespace namespace) {
        assumeTrue(TestCluster.stack() == Stack.CURRENT, "the file's size is chosen for what this gVisor takes itself");
        Guests.start(namespace, "full", "resources: {limits: {memory: 32Mi}}");

        // Into the last 16 MiB, where the node looks for a victim at least every five seconds.
        String outcome = namespace.exec("full", "sh", "-c", """
                sleep 1d >/dev/null 2>&1 &
                dd if=/dev/zero of=/dev/shm/big bs=1M count=44 2>/dev/null; sleep 12; kill $! && echo alive""");

        assertThat(outcome).isEqualTo("alive");
    }

    @Test
    @Slow
    void podThatWouldRestartIsLostAndSaysWhy(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(
                namespace, "greedy", "onPodLost: Fail, podTemplate: {spec: {containers: [{name: a, " + GREEDY + "}]}}");
        sandbox.await("Running");

        namespace.tryExec("greedy", "touch", "/grow");

        assertThat(SandboxHandle.condition(sandbox.await("PodLost"), "Ready", "message"))
                .contains("out of memory", "64Mi");
    }
}
