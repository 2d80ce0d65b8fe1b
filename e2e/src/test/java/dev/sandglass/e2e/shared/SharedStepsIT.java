package dev.sandglass.e2e.shared;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SharedClock;
import dev.sandglass.node.watch.Informers;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The clock stands between steps, so each date that a follower reads names a step. */
@EndToEnd
@AlsoOnOldStack
class SharedStepsIT {
    private static final Instant START = Instant.parse("2028-01-31T00:00:00Z");
    private static final int STEPS = 20;

    @Test
    void stepWaitsForRequestsBetweenFollowersAndWritesToNoPod(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        SharedClock clock = SharedClock.create(namespace, "billing", "start: '" + START + "', rate: 0");
        clock.startFollowers("box", 2, cluster.nodes());
        AtomicInteger podEvents = new AtomicInteger();
        try (Dialogue server = new Dialogue(namespace, "box0", "exchange", "answer")) {
            assertThat(server.next()).isEqualTo("listening");
            try (Dialogue client = new Dialogue(
                            namespace,
                            "box1",
                            "exchange",
                            "ask",
                            namespace.awaitPod("box0").getStatus().getPodIP(),
                            "" + STEPS);
                    var pods = namespace.client().pods().runnableInformer(0)) {
                assertThat(client.next()).isEqualTo("connected");
                Informers.start(pods, pod -> podEvents.incrementAndGet());

                clock.change("advance: %dm, step: 1m, stepTimeout: 10m".formatted(STEPS));

                for (int step = 1; step <= STEPS; step++) {
                    long date = START.plusSeconds(60L * step).getEpochSecond();
                    assertThat(client.next())
                            .as("the first and the last answer in step %d", step)
                            .isEqualTo(date + " " + date);
                }
            }
        }
        assertThat(podEvents)
                .as("each pod's listing, and its report on arrival")
                .hasValueLessThanOrEqualTo(2 * 3);
    }

    @Test
    void followerThatNeverIdlesGetsItsStepTimeoutAndRemovingTheStepJumpsTheRest(
            TestCluster cluster, TestNamespace namespace) {
        SharedClock clock = SharedClock.create(namespace, "billing", "start: '" + START + "', rate: 0");
        Guests.apply(
                namespace,
                "busy",
                clock.follow() + ", command: [witness, dates], "
                        + Guests.on(cluster.nodes().get(cluster.nodes().size() - 1)));
        clock.startFollowers("idle", 1, cluster.nodes());
        Guests.awaitPhase(namespace, "busy", Phase.RUNNING);

        clock.ask("advance: 1d, step: 1m, stepTimeout: 1h");
        clock.await(status -> SharedClock.ready(status)
                .getMessage()
                .matches("Advanced by 0s of 1d; waiting for .*busy.* on the node .*"));
        assertThat(Guests.date(namespace.exec("idle0", "date", "+%s"))).isEqualTo(START);

        clock.ask("advance: 100y, stepTimeout: 200ms");
        clock.await(status -> status.advancedSeconds().intValue() >= 180);
        clock.change("advance: 1y, step: null");

        assertThat(namespace.exec("idle0", "date", "-u", "+%FT%T")).isEqualTo("2029-01-30T00:00:00");
    }
}
