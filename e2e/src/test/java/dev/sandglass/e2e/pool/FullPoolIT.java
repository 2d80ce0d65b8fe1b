package dev.sandglass.e2e.pool;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.pool.PoolHandle.member;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.ClockReader;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** More leases than a pool has places. These tests take the whole machine. */
@Disruptive
class FullPoolIT {
    @Test
    void fiftyThreeLeasesAgreeOnTheTimeAndTheNextOneWaits(TestNamespace namespace) throws IOException {
        int size = 53;
        Duration offset = Duration.ofDays(-30);
        try (MemberHistory history = new MemberHistory(namespace)) {
            PoolHandle pool = PoolHandle.create(
                    namespace,
                    "farm",
                    "size: 53, warm: 8, clock: {offset: -30d}, image: '%s'".formatted(Images.PROGRAMS));
            assertThat(pool.await("Filled").warm()).isEqualTo(8);

            pool.leaseMany(size + 1);
            SandboxHandle last = new SandboxHandle(namespace, "lease-" + size);
            last.await("PoolExhausted");
            awaitRunning(namespace, size / 2);
            Map<String, String> members = awaitRunning(namespace, size);

            List<Duration> bounds = new ArrayList<>();
            for (String member : members.values()) {
                try (ClockReader guest = new ClockReader(namespace, member)) {
                    ClockReader.Bounds seen = guest.offset(Duration.ofMillis(40));
                    bounds.addAll(List.of(seen.least(), seen.greatest()));
                }
            }
            assertThat(Set.copyOf(members.values())).hasSize(size);
            assertThat(Collections.max(bounds)).isCloseTo(Collections.min(bounds), Duration.ofMillis(100));
            assertThat(Collections.max(bounds)).isCloseTo(offset, Duration.ofMillis(100));
            assertThat(pool.awaitCounts(0, size, 1).clock().offsetSeconds().longValueExact())
                    .isEqualTo(offset.toSeconds());
            last.await("PoolExhausted");

            pool.release("lease-7");
            assertThat(member(last)).isNotIn(members.values());
            assertThat(history.most()).isEqualTo(size);
        }
    }

    @Test
    void killedControllerSharesAndLosesNoMember(TestCluster cluster, TestNamespace namespace) {
        int leases = 50;
        try (MemberHistory history = new MemberHistory(namespace)) {
            PoolHandle pool = PoolHandle.create(namespace, "busy", "size: 10, warm: 4, " + BUSYBOX);
            pool.await("Filled");
            pool.leaseMany(leases);

            Map<String, Set<String>> served = new HashMap<>();
            while (served.size() < leases) {
                awaitRunning(namespace, 1).forEach((lease, member) -> {
                    // Fails in a member that another lease has used.
                    namespace.exec(member, "mkdir", "/mine");
                    assertThat(served.put(member, Set.of(lease))).isNull();
                    pool.release(lease);
                    if (served.size() == leases / 3) {
                        cluster.controller().kill();
                    }
                });
            }

            pool.awaitCounts(4, 0, 0);
            eventually("only the reserve to be left")
                    .untilAsserted(() -> assertThat(pool.members()).hasSize(4).isEqualTo(pool.unleased()));
            Map<String, Set<String>> claims = new HashMap<>(history.leasesByMember());
            claims.values().removeIf(Set::isEmpty);
            assertThat(claims).isEqualTo(served);
            assertThat(history.most()).isEqualTo(10);
            assertThat(cluster.controller()
                            .pods()
                            .get(0)
                            .getStatus()
                            .getContainerStatuses()
                            .get(0)
                            .getRestartCount())
                    .isPositive();
        }
    }

    /** Waits until at least that many leases run, and returns the member of each. */
    private static Map<String, String> awaitRunning(TestNamespace namespace, int count) {
        return eventually(count + " running leases")
                .until(
                        () -> namespace.client().resources(Sandbox.class).list().getItems().stream()
                                .filter(lease -> lease.readStatus().readyAt() != null)
                                .collect(Collectors.toMap(
                                        lease -> lease.getMetadata().getName(),
                                        lease -> lease.readStatus().podName())),
                        running -> running.size() >= count);
    }
}
