package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.bench.fixtures.Footprint;
import dev.sandglass.e2e.bench.fixtures.PodCpu;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An agent that has started 100 sandboxes, the controller, and those sandboxes, while none of them has anything to do. */
@Benchmark
class IdleAgentBench {
    private static final int SANDBOXES = 100;
    private static final Duration IDLE = Duration.ofSeconds(45);

    @Test
    void idle(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        String node = cluster.nodes().get(0);
        cluster.agent().restart();
        cluster.controller().restart();
        String spec =
                SandboxHandle.BUSYBOX + ", clock: {offset: -30d}, nodeSelector: {kubernetes.io/hostname: " + node + "}";
        List<String> names =
                IntStream.range(0, SANDBOXES).mapToObj(i -> "idle" + i).toList();
        namespace.apply(
                names.stream().map(name -> SandboxHandle.manifest(name, spec)).collect(Collectors.joining()));
        names.forEach(name -> Guests.awaitPhase(namespace, name, Phase.RUNNING));
        Thread.sleep(5000);

        Footprint before = Footprint.of(cluster, node, cluster.agent());
        PodCpu podsBefore = PodCpu.on(cluster, node);
        Thread.sleep(IDLE.toMillis());
        PodCpu podsAfter = PodCpu.on(cluster, node);
        Footprint after = Footprint.of(cluster, node, cluster.agent());

        results.add(
                Samples.of("idle agent, 100 sandboxes: memory", after.residentMiB(), "MiB"), null, Goal.atMost(100));
        String controllersNode = cluster.controller().pods().get(0).getSpec().getNodeName();
        results.add(
                Samples.of(
                        "idle controller: memory",
                        Footprint.of(cluster, controllersNode, cluster.controller())
                                .residentMiB(),
                        "MiB"),
                null,
                Goal.atMost(128));
        results.add(
                Samples.of("idle agent, 100 sandboxes: CPU", millicores(before.cpu(), after.cpu()), "millicores"),
                null,
                Goal.atMost(5));
        Samples each = Samples.in("idle sandbox: CPU", "millicores");
        for (String name : names) {
            String uid = namespace.awaitPod(name).getMetadata().getUid();
            assertThat(podsBefore.byUid().get(uid))
                    .as("the CPU time of its start")
                    .isGreaterThan(Duration.ofMillis(20));
            each.add(millicores(podsBefore.byUid().get(uid), podsAfter.byUid().get(uid)));
        }
        results.add(each, null, Goal.atMost(2));
        results.add(each.percentile(100), null, Goal.atMost(2));
        namespace.kubectl("delete", "sbx", "--all", "--cascade=foreground").output();
    }

    private static double millicores(Duration before, Duration after) {
        return 1000.0 * after.minus(before).toNanos() / IDLE.toNanos();
    }
}
