package dev.sandglass.node.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.Round;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.node.clock.Follower;
import dev.sandglass.node.clock.SentrySocket;
import dev.sandglass.node.clock.SharedLine;
import dev.sandglass.node.watch.PodId;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Three nodes take steps in a random order, with watches that lag, writes that fail and agents that restart. */
class ParticipantTest {
    private static final ClockId ID = new ClockId("test", "billing");
    private static final int STEPS = 30;
    private static final String AT = "2028-01-31T00:00:00Z";
    private static final ClockOrder ORDER = new ClockOrder(
            1,
            AT,
            false,
            0,
            "node",
            null,
            1,
            AT,
            AT,
            0,
            0,
            STEPS,
            1,
            Duration.ofHours(1).toNanos());

    private final List<Guest> guests = new ArrayList<>();
    private ClockOrder order = ORDER;
    private Random random;
    private SandboxClock stored = clock(Map.of(), 0);

    static IntStream seeds() {
        return IntStream.range(0, 30);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void allTakeEveryStepTogetherAndNoneWhileARequestIsInFlight(int seed) throws IOException {
        random = new Random(seed);
        List<Agent> agents = new ArrayList<>();
        for (String node : List.of("a", "b", "c")) {
            agents.add(new Agent(node));
        }

        for (int turn = 0;
                !Round.of(ORDER, stored.readStatus().nodes().values()).finished();
                turn++) {
            assertThat(turn).as("the turns that it takes").isLessThan(100_000);
            Agent agent = agents.get(random.nextInt(agents.size()));
            int event = random.nextInt(40);
            if (event == 0) {
                agent.restart();
            } else if (event < 15) {
                agent.seen = stored;
            } else if (event < 20) {
                guests.get(random.nextInt(guests.size())).work();
            } else {
                agent.advance();
            }
            assertThat(guests.stream()
                            .filter(guest -> !guest.held)
                            .map(Guest::step)
                            .distinct())
                    .as("the steps that guests can read at one time")
                    .hasSizeLessThanOrEqualTo(1);
        }

        assertThat(guests).allSatisfy(guest -> {
            assertThat(guest.steps)
                    .isEqualTo(LongStream.rangeClosed(0, STEPS).boxed().toList());
            assertThat(guest.inbox).isEmpty();
        });
        assertThat(guests.stream().mapToLong(guest -> guest.sent).sum()).isGreaterThan(STEPS / 2);
    }

    @Test
    void followersAreHeldOnceAndThenRunWhileTheApiServerIsAway() throws IOException {
        random = new Random(0);
        Agent agent = new Agent("a");
        agent.mayFail = false;
        while (guests.get(0).step() < 2) {
            agent.advance();
        }
        agent.isAway = true;
        int holds = 0;

        for (int attempt = 0; attempt < 10; attempt++) {
            agent.advance();
            holds += guests.get(0).held ? 1 : 0;
        }

        assertThat(holds).isLessThanOrEqualTo(1);
    }

    @Test
    void followerThatJoinsWhileItsNodeWaitsForTheOthersIsHeldToo() throws IOException {
        random = new Random(0);
        Agent agent = new Agent("a");
        agent.mayFail = false;
        ClockOrder hold = new ClockOrder(2, AT, true, 0, "node", null, 1, AT, AT, 0, 0, 0, 0, 0);
        order = hold;
        agent.seen = clock(stored.readStatus().nodes(), 1);
        agent.advance();
        Guest late = new Guest();

        agent.participant.admit(late::take);
        agent.participant.followers.add(
                new SharedClocks.Newcomer("late", new PodId("test", "late", ""), late, () -> false));
        agent.advance();

        assertThat(late.held).isTrue();
    }

    private SandboxClock clock(Map<String, NodeProgress> nodes, long version) {
        SandboxClock clock = new SandboxClock();
        clock.setMetadata(new ObjectMetaBuilder()
                .withName(ID.name())
                .withUid("uid")
                .withResourceVersion("" + version)
                .build());
        clock.setStatus(new SharedClockStatus(
                null, null, null, null, null, null, null, null, null, null, order, nodes, 1, List.of()));
        return clock;
    }

    private final class Agent implements ClockStore {
        final String node;
        final List<Guest> own = List.of(new Guest(), new Guest());
        SandboxClock seen = stored;
        Participant participant;
        boolean mayFail;
        boolean isAway;

        Agent(String node) throws IOException {
            this.node = node;
            restart();
            for (Guest guest : own) {
                participant.admit(guest::take);
            }
            guests.addAll(own);
            mayFail = true;
        }

        void restart() {
            seen = stored;
            participant = new Participant(ID, node, this, pod -> {});
            own.forEach(guest -> participant.followers.add(new SharedClocks.Newcomer(
                    "sandbox-" + own.indexOf(guest),
                    new PodId("test", "pod-" + own.indexOf(guest), ""),
                    guest,
                    () -> false)));
        }

        void advance() {
            try {
                participant.advance();
            } catch (IOException e) {
                assertThat(e).hasMessage("no answer");
            }
        }

        @Override
        public Optional<SandboxClock> find(ClockId id) {
            return Optional.of(seen);
        }

        @Override
        public void write(SandboxClock clock, NodeProgress progress) throws IOException {
            if (isAway || (mayFail && random.nextInt(20) == 0)) {
                throw new IOException("no answer");
            }
            Map<String, NodeProgress> nodes = new HashMap<>(stored.readStatus().nodes());
            nodes.put(node, progress);
            stored = clock(nodes, Long.parseLong(stored.getMetadata().getResourceVersion()) + 1);
            seen = stored;
        }

        @Override
        public boolean writeIfUnchanged(SandboxClock clock, NodeProgress progress) throws IOException {
            boolean isUnchanged = clock.equals(stored);
            if (isUnchanged) {
                write(clock, progress);
            }
            return isUnchanged;
        }
    }

    /** A request that is passed on so many more times. */
    private record Request(long step, int hops) {}

    private final class Guest implements Follower {
        final List<Long> steps = new ArrayList<>();
        final List<Request> inbox = new ArrayList<>();
        SharedLine line;
        boolean checked;
        boolean held;
        long sent;

        long step() {
            return line.advanced().toNanos();
        }

        void work() {
            if (!held && !inbox.isEmpty()) {
                Request request = inbox.remove(0);
                assertThat(step()).as("the step in which a request is served").isEqualTo(request.step);
                if (request.hops > 0) {
                    sent++;
                    guests.get(random.nextInt(guests.size())).inbox.add(new Request(request.step, request.hops - 1));
                }
            }
        }

        @Override
        public void take(SharedLine next) {
            line = next;
            steps.add(step());
            if (random.nextInt(8) == 0) {
                inbox.add(new Request(step(), random.nextInt(8)));
            }
        }

        @Override
        public boolean isIdle() {
            work();
            return inbox.isEmpty();
        }

        @Override
        public void hold(Duration atMost) {
            held = checked && !atMost.isZero();
        }

        @Override
        public boolean hasEnded() {
            return false;
        }

        @Override
        public boolean has(SharedLine wanted) {
            return wanted.equals(line);
        }

        @Override
        public void checkReads(boolean on) {
            checked = on;
        }

        @Override
        public boolean hasSettled(boolean wanted) {
            return checked == wanted;
        }

        @Override
        public SentrySocket.Call wake() {
            return () -> {};
        }

        @Override
        public Optional<Instant> aheadOf(SharedLine wanted) {
            return Optional.empty();
        }

        @Override
        public long packetsSent() {
            return sent;
        }

        @Override
        public void stopWatching() {}

        @Override
        public void close() {}
    }
}
