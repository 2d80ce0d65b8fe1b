package dev.sandglass.e2e.pool;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.pool.PoolHandle.member;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.ClockReader;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

@EndToEnd
class PoolClockIT {
    private static final Instant START = Instant.parse("2025-03-01T00:00:00Z");
    private static final String MEMBERS =
            "image: '%s', clock: {start: '%s', pause: %%s}".formatted(Images.PROGRAMS, START);
    private static final Duration SAME_DATE = Duration.ofSeconds(2);

    @Test
    void eachMemberBeginsAtTheStartDateAtItsOwnStart(TestNamespace namespace) throws IOException {
        PoolHandle pool = PoolHandle.create(namespace, "dated", "size: 2, warm: 0, " + MEMBERS.formatted("freeze"));

        for (String lease : List.of("first", "second")) {
            Instant asked = Instant.now();
            String member = member(pool.lease(lease));
            Instant ready = Instant.now();
            try (ClockReader guest = new ClockReader(namespace, member)) {
                ClockReader.Bounds offset = guest.offset(Duration.ofMillis(50));
                assertThat(START.minus(offset.middle()))
                        .as("when the guest's clock showed the start date")
                        .isBetween(asked, ready);
            }
        }

        Guests.pause(namespace, "first");
        assertThat(namespace.get("sbx/first").at("/status/clock").has("frozenAt"))
                .isTrue();
        Guests.resume(namespace, "first");
        assertThat(Guests.statusSeconds(namespace, "first", "frozenSeconds")).isPositive();
        assertThat(pool.awaitCounts(0, 2, 0).clock())
                .isEqualTo(new AppliedClock(null, START.toString(), "freeze", null, null, null));
    }

    @Test
    @Slow
    void frozenMembersBeginAtTheSameDateHoweverLongTheyWaited(TestNamespace namespace) throws Exception {
        Instant created = Instant.now();
        PoolHandle pool = PoolHandle.create(
                namespace, "frozen", "size: 2, warm: 2, idle: Frozen, " + MEMBERS.formatted("continue"));
        Map<String, Instant> frozenAt =
                eventually("two members that took about as long to start").until(() -> pair(pool), Objects::nonNull);
        Instant warm = Instant.now();

        List<Instant> dates = new ArrayList<>();
        for (int waited : List.of(2, 30)) {
            Thread.sleep(Math.max(
                    0, Duration.between(Instant.now(), warm.plusSeconds(waited)).toMillis()));
            Instant leased = Instant.now();
            String member = member(pool.lease("waited-" + waited));
            try (ClockReader guest = new ClockReader(namespace, member)) {
                Instant date = guest.now();
                Instant stood = frozenAt.get(member);
                assertThat(date).isBetween(stood, stood.plus(Duration.between(leased, Instant.now())));
                dates.add(stood);
            }
        }
        assertThat(dates)
                .allSatisfy(date -> assertThat(date).isBetween(START, START.plus(Duration.between(created, warm))));
    }

    @Test
    void leaseOfARunningMemberHasItsOwnDate(TestNamespace namespace) throws IOException {
        assertLeaseHasItsOwnDate(namespace, "Running");
    }

    @Test
    @Slow
    void leaseOfAFrozenMemberHasItsOwnDate(TestNamespace namespace) throws IOException {
        assertLeaseHasItsOwnDate(namespace, "Frozen");
    }

    private static void assertLeaseHasItsOwnDate(TestNamespace namespace, String idle) throws IOException {
        PoolHandle pool = PoolHandle.create(
                namespace, "warm", "size: 1, idle: %s, %s".formatted(idle, MEMBERS.formatted("continue")));
        pool.awaitCounts(1, 0, 0);
        List<String> warm = pool.unleased();
        Instant date = Instant.parse("2040-06-01T00:00:00Z");

        Instant asked = Instant.now();
        pool.lease("own", "clock: {start: '%s', advance: 1d}".formatted(date));
        SteeredClock clock = new SteeredClock(namespace, "own");
        SandboxStatus ready = clock.awaitReady();

        assertThat(warm).containsExactly(ready.podName());
        assertThat(ready.clock().start()).isEqualTo(date.toString());
        assertThat(ready.clock().pause())
                .as("what the lease leaves to its pool")
                .isEqualTo("continue");
        clock.assertWasSetTo(date.plus(Duration.ofDays(1)), asked);
    }

    @Test
    @Slow
    void frozenMemberCatchesUpWithItsOffsetWhenItIsLeased(TestNamespace namespace) throws Exception {
        PoolHandle pool = PoolHandle.create(
                namespace, "behind", "size: 1, idle: Frozen, clock: {offset: -30d}, " + Guests.PROGRAMS);
        pool.awaitCounts(1, 0, 0);
        Thread.sleep(1000);

        Guests.assertOffset(namespace, member(pool.lease("lease")), Duration.ofDays(-30));
    }

    /** The dates at which the two members stand. A busy machine may delay the start of one, and gets another try. */
    private static Map<String, Instant> pair(PoolHandle pool) {
        List<Pod> pods = pool.namespace().client().pods().list().getItems();
        Map<String, Instant> frozenAt = new HashMap<>();
        for (Pod pod : pods) {
            NodeReport.fromAnnotations(pod.getMetadata().getAnnotations())
                    .filter(report -> !pod.isMarkedForDeletion())
                    .map(report -> report.clock().frozenAt())
                    .ifPresent(date -> frozenAt.put(pod.getMetadata().getName(), Instant.parse(date)));
        }
        if (frozenAt.size() < 2 || pool.get().readStatus().warm() < 2) {
            return null;
        }
        Instant latest = Collections.max(frozenAt.values());
        if (latest.isAfter(Collections.min(frozenAt.values()).plus(SAME_DATE))) {
            pool.namespace().client().pods().delete();
            return null;
        }
        return frozenAt;
    }
}
