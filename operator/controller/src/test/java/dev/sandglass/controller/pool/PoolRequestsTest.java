package dev.sandglass.controller.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.SimulatedController;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.simulation.SimulatedApi;
import dev.sandglass.controller.simulation.SimulatedCluster;
import dev.sandglass.controller.simulation.Stored;
import io.fabric8.kubernetes.api.model.Pod;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which requests a hand-over and a refill make, and what becomes of those that hang or get no answer. */
class PoolRequestsTest {
    private final SimulatedCluster cluster = new SimulatedCluster();
    private final SimulatedApi api = new SimulatedApi(cluster, this::duringRequest);
    private final SimulatedController controller = new SimulatedController(cluster, api, new Random(0), 0);
    private int requestsAndAnswers;
    private Runnable duringNextRequest = () -> {};

    @AfterEach
    void stop() {
        controller.close();
    }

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
    void laterLeasesPassOverAMemberThatHasFailed() {
        cluster.apply("size: 3, warm: 3");
        controller.settle(true);
        cluster.lease("");
        serveLeases();
        Pod failed = cluster.pods.all().stream()
                .filter(pod -> SimulatedCluster.leaseOf(pod).isEmpty())
                .findFirst()
                .orElseThrow();
        cluster.setStatus(failed, "phase: Failed, reason: Evicted");
        api.watchOf("pods").catchUp();

        cluster.lease("");
        serveLeases();
        cluster.lease("");
        serveLeases();

        assertThat(phases()).containsExactlyInAnyOrder(Phase.RUNNING, Phase.RUNNING, Phase.PENDING);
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

        controller.reconcilePool();

        assertThat(phases()).containsExactly(Phase.RUNNING, Phase.RUNNING);
        assertThat(cluster.pods.all()).hasSize(3);
    }

    @Test
    void creationWhoseAnswerIsLostMakesNoSecondPodWhileTheWatchIsBehind() {
        cluster.apply("size: 1, warm: 0");
        controller.settle(true);
        cluster.apply("warm: 1");
        api.watches().forEach(SimulatedApi.Watch::catchUp);
        loseAnswerAfter(1);

        controller.reconcilePool();
        assertThat(cluster.pool().readStatus().starting()).isZero();
        cluster.pass(Duration.ofMinutes(1));
        controller.reconcilePool();

        assertThat(cluster.pods.all()).hasSize(1);
        assertThat(cluster.pool().readStatus().starting()).isOne();
    }

    @Test
    void claimWhoseAnswerIsLostCostsNoSecondMemberWhileTheWatchIsBehind() {
        cluster.apply("");
        controller.settle(true);
        cluster.lease("");
        // The read of the pool has a request and an answer, and then comes the claim.
        loseAnswerAfter(3);

        serveLeases();
        cluster.pass(Duration.ofMinutes(1));
        serveLeases();

        assertThat(phases()).containsExactly(Phase.PENDING);
        controller.settle(false);
        assertThat(phases()).containsExactly(Phase.RUNNING);
        assertThat(cluster.pods.all())
                .filteredOn(pod -> SimulatedCluster.leaseOf(pod).isPresent())
                .hasSize(1);
    }

    @Test
    void leaseThatWaitsIsServedWithoutAReconcileOfThePool() {
        cluster.apply("size: 1, warm: 0");
        cluster.lease("");
        controller.settle(false);
        cluster.tend(cluster.pods.all().get(0));
        cluster.tend(cluster.pods.all().get(0));

        api.watchOf("pods").catchUp();
        controller.endDelay();
        serveLeases();

        assertThat(phases()).containsExactly(Phase.RUNNING);
    }

    @Test
    void leaseThatJoinsAQueueAsItClearsIsServed() {
        cluster.apply("size: 1, warm: 1");
        cluster.lease("");
        cluster.lease("");
        controller.settle(true);
        assertThat(phases()).containsExactlyInAnyOrder(Phase.RUNNING, Phase.PENDING);

        cluster.leases.all().forEach(cluster.leases::remove);
        cluster.lease("");
        serveLeases();
        controller.settle(true);

        assertThat(phases()).containsExactly(Phase.RUNNING);
    }

    @Test
    void memberStaysWithALeaseThatTheWatchHasYetToShow() {
        cluster.apply("");
        controller.settle(true);
        Sandbox lease = cluster.leases.create(
                SimulatedCluster.named(new Sandbox(), "unseen", SimulatedCluster.yaml("from: {pool: pool}")));
        cluster.pods.update(
                cluster.pods.all().get(0),
                claimed -> claimed.getMetadata().setOwnerReferences(List.of(PodPlan.controlledBy(lease))));

        api.watchOf("pods").catchUp();
        controller.reconcilePool();

        assertThat(cluster.pods.all()).noneMatch(Pod::isMarkedForDeletion);
        assertThat(cluster.pool().readStatus().leased()).isOne();
    }

    private void loseAnswerAfter(int messages) {
        duringNextRequest = () -> {
            if (messages == 0) {
                throw Stored.failure(HttpURLConnection.HTTP_GATEWAY_TIMEOUT, "timeout");
            }
            loseAnswerAfter(messages - 1);
        };
    }

    /** No other watch moves, and the pool is not reconciled. */
    private void serveLeases() {
        api.watchOf("sandboxes").catchUp();
        controller.due().stream().filter(task -> !task.isOfPool()).forEach(controller::reconcile);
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
