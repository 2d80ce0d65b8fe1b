package dev.sandglass.controller.clock;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.simulation.SimulatedCluster;
import dev.sandglass.controller.status.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockLifecycleTest {
    private static final Instant START = Instant.parse("2028-01-31T00:00:00Z");
    private static final long HOUR = Duration.ofHours(1).toNanos();

    private final Set<String> existingNodes = new HashSet<>(Set.of("a", "b"));
    private final SandboxClock clock =
            SimulatedCluster.named(new SandboxClock(), "billing", SimulatedCluster.yaml("start: '" + START + "'"));
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private ClockLifecycle.Decision decision;

    @BeforeEach
    void begin() {
        clock.getMetadata().setGeneration(1L);
        clock.getMetadata().setCreationTimestamp(now.toString());
        decide();
        answer("a", "b");
    }

    @Test
    void steadyClockWritesNothingAndSetsNoTimer() {
        assertThat(status().synchronizedFollowers()).isEqualTo(2);
        pass(Duration.ofSeconds(1));
        pass(Duration.ofDays(1));

        assertThat(decision.status()).isNull();
        assertThat(decision.due()).isNull();
        assertThat(line().dateAt(now)).isEqualTo(START.plus(Duration.ofDays(1)).plusSeconds(2));
    }

    @Test
    void editIsOrderedOnlyOnceEveryNodeHoldsAndIsReadyOnceEveryNodeHasIt() {
        edit("advance: 1h");
        tell("a", 0, 0, false);
        assertThat(List.of(order().holds(), order().advanced())).containsExactly(true, 0L);

        tell("b", 0, 0, false);
        assertThat(List.of(order().holds(), order().advanced())).containsExactly(false, HOUR);
        tell("a", 0, HOUR, false);
        assertThat(decision.verdict()).isEqualTo(Reason.SYNCHRONIZING.because("Waiting for pod-of-b on the node b"));

        tell("b", 0, HOUR, false);
        assertThat(decision.verdict().reason()).isEqualTo(Reason.SYNCHRONIZED);
    }

    @Test
    void editThatFollowsAtOnceStillWaitsForEveryNode() {
        edit("advance: 1h");
        tell("a", 0, 0, false);
        tell("b", 0, 0, false);
        edit("advance: 2h");
        tell("a", 0, HOUR, false);

        assertThat(order().holds()).isTrue();
    }

    @Test
    void silentNodeHoldsUpOneEditForAWhileAndIsNamed() {
        edit("advance: 1h");
        tell("a", 0, 0, false);
        pass(Orders.PATIENCE);
        answer("a");
        pass(Orders.PATIENCE);
        assertThat(decision.verdict())
                .isEqualTo(
                        Reason.FOLLOWERS_LAG.because("No answer for pod-of-b on the node b, whose agent may be down"));

        edit("advance: 2h");
        tell("a", 0, HOUR, false);
        assertThat(order().advanced()).isEqualTo(2 * HOUR);

        existingNodes.remove("b");
        answer("a");
        assertThat(status().nodes()).containsOnlyKeys("a");
        assertThat(decision.verdict().reason()).isEqualTo(Reason.SYNCHRONIZED);
    }

    @Test
    void holdThatHasRunOutWhileNoControllerLookedIsAskedForAgain() {
        edit("advance: 1h");
        long number = order().number();
        pass(ClockOrder.LONGEST_HOLD);

        assertThat(List.of(order().holds(), order().number())).containsExactly(true, number + 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate: 60                      | PT2H1S | 0
            advance: 3h                   | PT3H1S | 0
            advance: 1h                   | PT1H1S | 1
            reset: again                  | PT2H   | 1
            start: '2028-02-01T00:00:00Z' | PT26H  | 1
            """)
    void editMovesTheDateAsForOneSandboxAndOnlyASetOrALoweringLetsItGoBack(
            String fields, Duration sinceStart, long sets) {
        carryOut("advance: 2h");
        long before = order().sets();

        carryOut(fields);

        assertThat(line().dateAt(now)).isEqualTo(START.plus(sinceStart));
        assertThat(order().sets() - before).isEqualTo(sets);
    }

    @Test
    void newRateBeginsAfterTheLastReadingOfANodeWhoseClockIsAhead() {
        edit("rate: 0");
        put(
                "a",
                new NodeProgress(
                        order().number(), 0, 0, false, now.plusMillis(300).toString(), 1, 0, List.of(), null));
        put("b", new NodeProgress(order().number(), 0, 0, false, "2200-01-01T00:00:00Z", 1, 0, List.of(), null));

        assertThat(line().date()).isEqualTo(START.plusMillis(1305));
    }

    @Test
    void stepsAreToldOnceASecondAndAnEditGoesOnFromTheFurthestNode() {
        carryOut("advance: 10h, step: 1h");
        tell("a", 3, 2 * HOUR, true);
        tell("b", 3, 2 * HOUR, true);
        assertThat(decision.status()).isNull();
        pass(Duration.ofSeconds(1));
        assertThat(decision.verdict()).isEqualTo(Reason.ADVANCING.because("Advanced by 3h of 10h"));

        edit("step: 2h");
        tell("a", 0, 4 * HOUR, false);
        tell("b", 0, 3 * HOUR, false);
        assertThat(List.of(order().advanced(), order().step())).containsExactly(4 * HOUR, 2 * HOUR);

        tell("a", 9, 10 * HOUR, true);
        assertThat(order().takesSteps()).isTrue();
        tell("b", 9, 10 * HOUR, true);
        answer("a", "b");
        assertThat(decision.verdict().reason()).isEqualTo(Reason.SYNCHRONIZED);
    }

    @Test
    void withoutFollowersThereIsNothingToWaitFor() {
        carryOut("advance: 10h, step: 1h");
        for (String node : existingNodes) {
            put(node, new NodeProgress(order().number(), 0, 0, false, null, 0, 0, List.of(), null));
        }

        assertThat(order().advanced()).isEqualTo(10 * HOUR);
        assertThat(decision.hasFollowers()).isFalse();
    }

    @Test
    void refusedEditStallsItLeavesTheLineAndEndsAHold() {
        Timeline before = line();
        edit("advance: 1h");
        edit("offset: 1d");
        answer("a", "b");

        assertThat(decision.verdict().reason()).isEqualTo(Reason.INVALID_CLOCK);
        assertThat(order().holds()).isFalse();
        assertThat(line()).isEqualTo(before);
    }

    @Test
    void advancePastTheEndIsRefusedThoughOnlyTheRateHasBroughtItNear() {
        carryOut("rate: 86400");
        pass(Duration.ofDays(1));

        edit("advance: 1d");

        assertThat(decision.verdict().message()).contains("past 2261");
    }

    private void carryOut(String fields) {
        edit(fields);
        for (int order = 0; order < 2; order++) {
            existingNodes.forEach(node -> tell(node, 0, order().advanced(), false));
        }
    }

    private void edit(String fields) {
        ((ObjectNode) clock.getSpec()).setAll(SimulatedCluster.yaml(fields));
        clock.getMetadata().setGeneration(clock.generation() + 1);
        decide();
    }

    /** And lets the second pass for which a status may wait. */
    private void answer(String... nodes) {
        Stream.of(nodes).forEach(node -> tell(node, 0, order().advanced(), false));
        pass(Duration.ofSeconds(1));
    }

    private void tell(String node, long round, long advanced, boolean quiet) {
        put(
                node,
                new NodeProgress(
                        order().number(),
                        round,
                        advanced,
                        quiet,
                        order().holds() ? now.minusSeconds(1).toString() : null,
                        1,
                        0,
                        List.of("pod-of-" + node),
                        null));
    }

    private void put(String node, NodeProgress progress) {
        ObjectNode status = (ObjectNode) Specs.write(status());
        status.withObjectProperty("nodes").set(node, Specs.write(progress));
        clock.setStatus(Specs.read(status, SharedClockStatus.class));
        decide();
    }

    private void pass(Duration time) {
        now = now.plus(time);
        decide();
    }

    private void decide() {
        decision = ClockLifecycle.decide(clock, existingNodes::contains, now);
        Optional.ofNullable(decision.status()).ifPresent(clock::setStatus);
    }

    private SharedClockStatus status() {
        return clock.readStatus();
    }

    private ClockOrder order() {
        return status().order();
    }

    private Timeline line() {
        return new Timeline(Instant.parse(status().at()), Instant.parse(status().date()), Rate.of(status().rate()));
    }
}
