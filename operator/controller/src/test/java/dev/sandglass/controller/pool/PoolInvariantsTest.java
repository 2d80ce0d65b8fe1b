package dev.sandglass.controller.pool;

import static dev.sandglass.controller.simulation.SimulatedCluster.leaseOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.SimulatedController;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.simulation.SimulatedApi;
import dev.sandglass.controller.simulation.SimulatedCluster;
import dev.sandglass.controller.simulation.Stored;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Creates, releases, edits and resizes at random, while pods fail, caches lag, requests and answers are lost or late, and the
 * controller crashes. Anything can happen in the middle of a request, as it would on another thread.
 */
class PoolInvariantsTest {
    private static final int STEPS = 2500;
    private static final int MOST_NESTED = 3;
    private static final int MOST_BEHIND = 20;

    private final SimulatedCluster cluster = new SimulatedCluster();
    private final SimulatedApi api = new SimulatedApi(cluster, this::duringRequest);
    private final Map<String, String> leaseByMember = new HashMap<>();
    private final Map<String, Set<String>> revisionsSinceCreation = new HashMap<>();

    private Random random;
    private SimulatedController controller;
    private boolean resizes;
    private boolean troubled = true;
    private int nested;

    /** The largest size that the controller may still believe in. */
    private int sizeLimit;

    private static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("sandglass.seeds", 30));
    }

    @AfterEach
    void stop() {
        controller.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noMemberIsSharedOrOrphanedAndTheSizeHolds(int seed) {
        random = new Random(seed);
        resizes = seed % 3 != 0;
        cluster.pools.afterEachWrite(this::checkPool);
        cluster.leases.afterEachWrite(this::checkLease);
        cluster.pods.afterEachWrite(this::checkPod);
        cluster.apply("size: 4, warm: 2");
        restart();

        for (int step = 1; step <= STEPS; step++) {
            try {
                step();
            } catch (Crash crash) {
                restart();
            }
            if (step % (STEPS / 5) == 0) {
                checkAtRest();
            }
        }
        assertThat(leaseByMember).as("members that were leased").isNotEmpty();
    }

    private void restart() {
        nested = 0;
        Optional.ofNullable(controller).ifPresent(SimulatedController::close);
        // A new leader lists the pool before it acts, whatever its caches say.
        sizeLimit = size();
        controller = new SimulatedController(cluster, api, random, MOST_BEHIND);
    }

    private void step() {
        cluster.pass(Duration.ofMillis(random.nextInt(200)));
        int die = random.nextInt(100);
        if (die < 37) {
            any(
                    List.of("sandboxpools", "sandboxes", "pods"),
                    kind -> api.watchOf(kind).advance(1 + random.nextInt(4)));
        } else if (die < 45) {
            controller.endDelay();
        } else if (die < 70) {
            any(controller.due(), controller::reconcile);
        } else if (die < 91) {
            any(cluster.pods.all(), cluster::tend);
        } else if (die < 92) {
            any(api.lateWrites, this::arriveLate);
        } else {
            act();
        }
    }

    private void arriveLate(Supplier<?> write) {
        api.lateWrites.remove(write);
        assertThat(catchThrowable(write::get))
                .matches(refusal -> refusal == null || refusal instanceof KubernetesClientException);
    }

    private void act() {
        switch (random.nextInt(24)) {
            case 0, 1, 2, 3, 4, 5 -> cluster.lease("");
            case 6 -> cluster.lease(random.nextBoolean() ? "ttl: 5s" : "startTimeout: 5s");
            case 7, 8, 9, 10, 11, 12, 13 -> any(cluster.leases.all(), cluster.leases::remove);
            case 14 -> cluster.apply("clock: {start: '200%d-01-01T00:00Z'}".formatted(random.nextInt(3)));
            case 15 -> cluster.apply("idle: " + (random.nextBoolean() ? "Frozen" : "Running"));
            case 16, 17 -> {
                int size = resizes ? random.nextInt(8) : size();
                cluster.apply("size: %d, warm: %d".formatted(size, random.nextInt(size + 1)));
            }
            case 18 -> any(cluster.pods.all(), cluster::delete);
            case 19 -> any(cluster.pods.all(), pod -> cluster.setStatus(pod, "phase: Failed, reason: Evicted"));
            case 20 -> {
                if (resizes && random.nextInt(4) == 0) {
                    cluster.pools.remove(cluster.pool());
                    cluster.apply("");
                }
            }
            default -> any(cluster.pods.all(), pod -> cluster.annotate(pod, "noise", "" + cluster.version()));
        }
    }

    private void duringRequest() {
        if (!troubled) {
            return;
        }
        nested++;
        while (nested <= MOST_NESTED && random.nextInt(5) < 2) {
            step();
        }
        nested--;
        int die = random.nextInt(200);
        if (die < 2) {
            throw new Crash();
        }
        if (die < 10) {
            throw Stored.failure(HttpURLConnection.HTTP_GATEWAY_TIMEOUT, "timeout");
        }
    }

    private void checkPool(SandboxPool before, SandboxPool after) {
        sizeLimit = Math.max(sizeLimit, size());
        if (before == null || !before.getSpec().equals(after.getSpec())) {
            String revision = revision();
            revisionsSinceCreation.values().forEach(revisions -> revisions.add(revision));
        }
    }

    private void checkLease(Sandbox before, Sandbox after) {
        String uid = after.getMetadata().getUid();
        String member = after.readStatus().podUid();
        if (before == null) {
            revisionsSinceCreation.put(uid, new HashSet<>(Set.of(revision())));
        } else if (before.readStatus().podUid() != null) {
            assertThat(member)
                    .as("a lease has one member for life")
                    .isEqualTo(before.readStatus().podUid());
        } else if (member != null) {
            assertThat(leaseByMember).as("a lease's member is its own").containsEntry(member, uid);
        }
    }

    private void checkPod(Pod before, Pod after) {
        PodView pod = new PodView(after);
        String lease = leaseOf(after).orElse(null);
        if (before == null) {
            assertThat(cluster.pods.all().stream().filter(other -> !isSpent(other)))
                    .as("members")
                    .hasSizeLessThanOrEqualTo(sizeLimit);
        } else if (leaseByMember.containsKey(pod.uid())) {
            assertThat(lease).as("a member serves one lease").isEqualTo(leaseByMember.get(pod.uid()));
        } else if (lease != null) {
            assertThat(pod.revision()).as("no member from before the lease").isIn(revisionsSinceCreation.get(lease));
            leaseByMember.put(pod.uid(), lease);
        }
    }

    private void checkAtRest() {
        troubled = false;
        // Longer than any back-off.
        for (int minute = 0; minute < 7; minute++) {
            controller.settle(true);
            cluster.pass(Duration.ofMinutes(1));
        }
        sizeLimit = size();

        List<Sandbox> unfinished = cluster.leases.all().stream()
                .filter(lease -> lease.readStatus().finishedAt() == null)
                .toList();
        List<String> members = unfinished.stream()
                .map(lease -> lease.readStatus().podName())
                .filter(Objects::nonNull)
                .toList();
        int waiting = unfinished.size() - members.size();
        int warm = Math.max(0, Math.min(cluster.pool().readSpec().warm(), size() - members.size()));

        assertThat(leasedPods().map(pod -> pod.getMetadata().getName()))
                .as("no orphan")
                .containsExactlyInAnyOrderElementsOf(members);
        assertThat(cluster.pods.all().stream().filter(pod -> leaseOf(pod).isEmpty()))
                .as("the reserve")
                .hasSize(warm)
                .allMatch(pod -> revision().equals(new PodView(pod).revision()));
        assertThat(waiting == 0 || members.size() >= size())
                .as("no lease waits beside a free place")
                .isTrue();
        List<Reason> reasons = unfinished.stream()
                .map(lease -> Verdict.in(lease.readStatus().conditions())
                        .orElseThrow()
                        .reason())
                .toList();
        assertThat(reasons).isSubsetOf(Reason.RUNNING, Reason.POOL_EXHAUSTED);
        // Claims run side by side, so a shrink can take the place of one whose successor has been served.
        if (!resizes) {
            assertThat(reasons).as("served in order of creation").isSorted();
        }
        PoolStatus status = cluster.pool().readStatus();
        assertThat(List.of(status.warm(), status.starting(), status.leased(), status.waiting()))
                .containsExactly((long) warm, 0L, (long) members.size(), (long) waiting);
        assertThat(Verdict.in(status.conditions()).orElseThrow().reason()).isEqualTo(Reason.FILLED);

        long version = cluster.version();
        restart();
        controller.settle(true);
        assertThat(cluster.version()).as("a new leader finds nothing to write").isEqualTo(version);
        troubled = true;
    }

    private Stream<Pod> leasedPods() {
        return cluster.pods.all().stream()
                .filter(pod -> leaseOf(pod).isPresent() && !isSpent(pod) && !pod.isMarkedForDeletion());
    }

    private static boolean isSpent(Pod pod) {
        return leaseOf(pod).isPresent() && new PodView(pod).hasFailed();
    }

    private int size() {
        return cluster.pool().getSpec().get("size").asInt();
    }

    private String revision() {
        return ((Desired.Valid) Desired.of(cluster.pool(), cluster.instant()))
                .plan()
                .revision();
    }

    private <T> void any(List<T> choices, Consumer<T> action) {
        if (!choices.isEmpty()) {
            action.accept(choices.get(random.nextInt(choices.size())));
        }
    }
}
