package dev.sandglass.controller.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which requests a hand-over and a refill make, and what becomes of those that hang or get no answer. */
class PoolRequestsTest {
    private final SimulatedCluster cluster = new SimulatedCluster();
    private final SimulatedController controller =
            new SimulatedController(cluster, new SimulatedApi(cluster, this::duringRequest), new Random(0), 0);
    private int requestsAndAnswers;
    private Runnable duringNextRequest = () -> {};

    @Test
    void burstCostsOneReadAndTwoWritesALease() {
        cluster.apply("size: 20, warm: 20");
        controller.settle(true);
        IntStream.range(0, 20).forEach(i -> cluster.lease(""));
        requestsAndAnswers = 0;

        serveLeases();

        assertThat(phases()).hasSize(20).containsOnly(Phase.RUNNING);
        assertThat(requestsAndAnswers / 2).isEqualTo(1 + 2 * 20);
    }

    @Test
    void leaseGetsNoOldMemberWhileThePoolsWatchIsBehind() {
        cluster.apply("");
        controller.settle(true);
        cluster.apply("image: alpine");
        cluster.lease("");

        serveLeases();

        assertThat(phases()).containsExactly(Phase.PENDING);
        assertThat(cluster.pods.all())
                .allMatch(pod -> SimulatedCluster.leaseOf(pod).isEmpty());
    }

    @Test
    void leaseIsServedWhileARefillHangs() {
        cluster.apply("");
        controller.settle(true);
        cluster.lease("");
        serveLeases();
        duringNextRequest = () -> {
            cluster.lease("");
            // On another thread, which would meet any lock that the refill holds.
            assertThat(CompletableFuture.runAsync(this::serveLeases)).succeedsWithin(Duration.ofMinutes(1));
            assertThat(cluster.pods.all()).hasSize(2);
        };

        controller.reconcile(SimulatedCluster.POOL);

        assertThat(phases()).containsExactly(Phase.RUNNING, Phase.RUNNING);
        assertThat(cluster.pods.all()).hasSize(3);
    }

    @Test
    void creationWhoseAnswerIsLostMakesNoSecondPodWhileTheWatchIsBehind() {
        cluster.apply("size: 1, warm: 0");
        controller.settle(true);
        cluster.apply("warm: 1");
        controller.watches.forEach(SimulatedController.Watch::catchUp);
        duringNextRequest = () -> duringNextRequest = () -> {
            throw Stored.failure(HttpURLConnection.HTTP_GATEWAY_TIMEOUT, "timeout");
        };

        controller.reconcile(SimulatedCluster.POOL);
        assertThat(cluster.pool().readStatus().starting()).isZero();
        cluster.pass(Duration.ofMinutes(1));
        controller.reconcile(SimulatedCluster.POOL);

        assertThat(cluster.pods.all()).hasSize(1);
        assertThat(cluster.pool().readStatus().starting()).isOne();
    }

    /** No other watch moves, and the pool is not reconciled. */
    private void serveLeases() {
        controller.leaseWatch.catchUp();
        controller.due().stream()
                .filter(id -> !id.equals(SimulatedCluster.POOL))
                .forEach(controller::reconcile);
    }

    private List<Phase> phases() {
        return cluster.leases.all().stream()
                .map(lease -> lease.readStatus().phase())
                .toList();
    }

    private void duringRequest() {
        requestsAndAnswers++;
        Runnable once = duringNextRequest;
        duringNextRequest = () -> {};
        once.run();
    }
}
