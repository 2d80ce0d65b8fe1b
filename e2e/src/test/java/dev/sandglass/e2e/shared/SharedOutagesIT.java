package dev.sandglass.e2e.shared;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.e2e.harness.Component;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SharedClock;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Disruptive
class SharedOutagesIT {
    private static final Instant START = Instant.parse("2028-01-31T00:00:00Z");
    private static final String STANDING = "start: '" + START + "', rate: 0";

    @Test
    void followersOfADownAgentAreNamedAndAwaitedAndCatchUp(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        assumeTrue(cluster.nodes().size() > 1, "there are two nodes");
        String down = cluster.nodes().get(1);
        SharedClock clock = SharedClock.create(namespace, "billing", STANDING);
        List<String> pods = clock.startFollowers("box", 4, cluster.nodes().subList(0, 2));
        clock.awaitFollowers(4);

        cluster.sh(down, "kill -STOP " + cluster.agent().pidInShell());
        try {
            clock.ask("advance: 1d");
            SharedClockStatus lagging = clock.await(status -> status.synchronizedFollowers() == 2
                    && SharedClock.ready(status).getReason().equals("FollowersLag"));
            assertThat(SharedClock.ready(lagging).getStatus()).isEqualTo("False");
            assertThat(SharedClock.ready(lagging).getMessage())
                    .contains("box1, box3 on the node " + down)
                    .doesNotContain("box0");
            assertThat(List.of(date(namespace, "box0"), date(namespace, "box1")))
                    .containsExactly(START.plus(Duration.ofDays(1)), START);

            clock.ask("advance: 25h, step: 1m, stepTimeout: 0");
            // Its own node has voted for the step, and has given up waiting for the other.
            clock.await(status -> status.order().takesSteps()
                    && status.nodes().get(cluster.nodes().get(0)).hasVoted(status.order(), 1)
                    && !status.nodes().get(cluster.nodes().get(0)).quiet());
            assertThat(date(namespace, "box0")).isEqualTo(START.plus(Duration.ofDays(1)));
        } finally {
            cluster.agent().kill();
        }

        assertThat(clock.await("Synchronized").date())
                .isEqualTo(START.plus(Duration.ofHours(25)).toString());
        clock.assertFollowedBy(pods);
    }

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void killedControllerAndAgentsLoseNoStepAndRepeatNone(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        SharedClock clock = SharedClock.create(namespace, "billing", STANDING);
        clock.startFollowers("box", 1, cluster.nodes());
        // A restored follower must not be taken for one that is still restoring.
        Guests.start(
                namespace,
                "source",
                Guests.on(cluster.nodes().get(cluster.nodes().size() - 1)));
        SnapshotHandle.capture(namespace, "saved", "sandbox: source, type: memory");
        SandboxHandle.create(namespace, "box1", "from: {snapshot: saved}, " + clock.follow())
                .await("Running");
        try (Dialogue server = new Dialogue(namespace, "box0", "exchange", "answer")) {
            assertThat(server.next()).isEqualTo("listening");
            try (Dialogue client = new Dialogue(
                    namespace,
                    "box1",
                    "exchange",
                    "ask",
                    namespace.awaitPod("box0").getStatus().getPodIP(),
                    "1000000")) {
                assertThat(client.next()).isEqualTo("connected");
                // No machine gets that far, so each kill lands on the way.
                clock.ask("advance: 100y, step: 1m, stepTimeout: 10m");
                clock.await(status -> status.advancedSeconds().signum() > 0);
                for (Component victim : List.of(cluster.controller(), cluster.agent())) {
                    victim.kill();
                    victim.awaitRestart();
                    Instant reached = date(namespace, "box0");
                    clock.await(status -> Instant.parse(status.date()).isAfter(reached));
                }
                cluster.controller().stop();
                Instant last = date(namespace, "box0").plus(Duration.ofMinutes(5));
                for (Instant step = START.plusSeconds(60); !step.isAfter(last); step = step.plusSeconds(60)) {
                    assertThat(client.next()).isEqualTo(step.getEpochSecond() + " " + step.getEpochSecond());
                }
            }
        }
        clock.ask("advance: 10y, step: null");
        cluster.controller().start();

        assertThat(clock.await("Synchronized").date())
                .isEqualTo(START.plus(Duration.ofDays(3650)).toString());
        clock.assertFollowedBy(List.of("box0", "box1"));
    }

    @Test
    void followersThatAreDeletedWhileTheirAgentIsDownHoldUpNothing(TestCluster cluster, TestNamespace namespace) {
        SharedClock clock = SharedClock.create(namespace, "billing", STANDING);
        clock.startFollowers("box", 2, cluster.nodes());
        eventually("the finalizer").until(() -> !clock.get().getFinalizers().isEmpty());
        cluster.agent().stop();

        namespace.kubectl("delete", "sbx", "--all").output();

        assertThat(clock.change("advance: 1d, step: 1m").followers()).isZero();
        eventually("the finalizer to go")
                .until(() -> clock.get().getFinalizers().isEmpty());
    }

    private static Instant date(TestNamespace namespace, String pod) {
        return Guests.date(namespace.exec(pod, "date", "+%s"));
    }
}
