package dev.sandglass.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.simulation.SimulatedApi;
import dev.sandglass.controller.simulation.SimulatedCluster;
import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the reconcilers of one process share. */
class ReconcilersTest {
    private final SimulatedCluster cluster = new SimulatedCluster();
    private final SimulatedApi api = new SimulatedApi(cluster, this::duringRequest);
    private Runnable duringNextRequest = () -> {};
    private SimulatedController controller;

    @AfterEach
    void stop() {
        controller.close();
    }

    @Test
    void eachObjectIsWatchedOnceAndTheNodesOnceForAllNamespaces() {
        controller = new SimulatedController(cluster, api, new Random(0), 0, "a", "b", "a");

        Stream<String> perNamespace = Stream.of("a", "b")
                .flatMap(namespace -> Stream.of(
                                "events reason=FailedCreatePodSandBox,involvedObject.kind=Pod",
                                "events reason=FailedMount,involvedObject.kind=Pod",
                                "networkpolicies metadata.name=sandglass-internet",
                                "pods sandglass.dev/pool",
                                "pods sandglass.dev/sandbox,!sandglass.dev/pool",
                                "sandboxclocks",
                                "sandboxes",
                                "sandboxpools",
                                "sandboxsnapshots",
                                "services sandglass.dev/sandbox")
                        .map(watch -> namespace + " " + watch));
        assertThat(api.watches())
                .map(Object::toString)
                .containsExactlyElementsOf(
                        Stream.concat(perNamespace, Stream.of("nodes")).toList());
    }

    @Test
    void refillsThatHangInSomeNamespacesLeaveNoThreadToThoseOfAnother() {
        String[] namespaces = IntStream.rangeClosed(0, Reconcilers.REFILLS_AT_ONCE)
                .mapToObj(i -> "team-" + i)
                .toArray(String[]::new);
        for (String namespace : namespaces) {
            SandboxPool pool = SimulatedCluster.named(
                    new SandboxPool(), namespace, SimulatedCluster.yaml("size: 1, image: busybox"));
            pool.getMetadata().setNamespace(namespace);
            cluster.pools.create(pool);
        }
        controller = new SimulatedController(cluster, api, new Random(0), 0, namespaces);

        startRefillsOneWithinAnother();

        assertThat(cluster.pods.all()).hasSize(Reconcilers.REFILLS_AT_ONCE);
        cluster.pass(Duration.ofSeconds(1));
        controller.due().forEach(controller::reconcile);
        assertThat(cluster.pods.all()).hasSize(namespaces.length);
    }

    private void startRefillsOneWithinAnother() {
        duringNextRequest = this::startRefillsOneWithinAnother;
        controller.due().stream().findFirst().ifPresent(controller::reconcile);
        duringNextRequest = () -> {};
    }

    private void duringRequest() {
        duringNextRequest.run();
    }
}
