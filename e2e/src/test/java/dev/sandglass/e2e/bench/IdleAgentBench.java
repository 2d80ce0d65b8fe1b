package dev.sandglass.e2e.bench;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An agent that has started 53 sandboxes, and has nothing more to do. */
@Benchmark
class IdleAgentBench {
    private static final int SANDBOXES = 53;
    private static final Duration IDLE = Duration.ofSeconds(45);

    @Test
    void idle(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        String node = cluster.nodes().get(0);
        cluster.agent().restart();
        String spec =
                SandboxHandle.BUSYBOX + ", clock: {offset: -30d}, nodeSelector: {kubernetes.io/hostname: " + node + "}";
        List<String> names =
                IntStream.range(0, SANDBOXES).mapToObj(i -> "idle" + i).toList();
        namespace.apply(
                names.stream().map(name -> SandboxHandle.manifest(name, spec)).collect(Collectors.joining()));
        names.forEach(name -> Guests.awaitPhase(namespace, name, Phase.RUNNING));
        Thread.sleep(5000);

        Footprint before = Footprint.of(cluster, node, cluster.agent());
        Thread.sleep(IDLE.toMillis());
        Footprint after = Footprint.of(cluster, node, cluster.agent());

        results.add(Samples.of("idle agent, 53 sandboxes: memory", after.residentMiB(), "MiB"), null, Goal.atMost(150));
        results.add(
                Samples.of(
                        "idle agent, 53 sandboxes: CPU",
                        (double) after.cpu().minus(before.cpu()).toMillis() / IDLE.toSeconds(),
                        "millicores"),
                null,
                Goal.atMost(10));
        namespace
                .kubectl("delete", "sandboxes", "--all", "--cascade=foreground")
                .output();
    }
}
