package dev.sandglass.e2e.pool;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.pool.PoolHandle.member;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pools whose members cannot start, and pools and leases that are refused. */
@EndToEnd
class PoolTroubleIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image: "busybox:stable", nodeSelector: {runs: nowhere} | Unschedulable   | selector
            podTemplate: {spec: {containers: [{name: a, image: absent, imagePullPolicy: Never}]}} | ImagePullFailed | absent
            """)
    void stuckMembersAreNeitherMultipliedNorReplaced(
            String members, String reason, String cause, TestNamespace namespace) {
        try (MemberHistory history = new MemberHistory(namespace)) {
            PoolHandle pool = PoolHandle.create(namespace, "stuck", "size: 5, warm: 2, " + members);
            assertThat(pool.await(reason).condition("Reconciling").orElseThrow().getMessage())
                    .contains(cause);
            SandboxHandle lease = pool.lease("waits");
            assertThat(condition(lease.await(reason), "Ready", "message")).contains("stuck", cause);

            eventually("a member for the lease and two in reserve, for longer than the first back-off")
                    .during(Duration.ofSeconds(3))
                    .until(() -> history.leasesByMember().size() == 3);

            pool.edit("size: 5, warm: 0, " + BUSYBOX);
            String member = member(lease);
            eventually("the watch to catch up")
                    .untilAsserted(() ->
                            assertThat(history.leasesByMember()).hasSize(4).containsEntry(member, Set.of("waits")));
        }
    }

    @Test
    void membersThatFailAreReplacedEverMoreSlowly(TestNamespace namespace) {
        try (MemberHistory history = new MemberHistory(namespace)) {
            PoolHandle pool =
                    PoolHandle.create(namespace, "failing", "size: 5, " + BUSYBOX + ", command: [sh, -c, 'exit 7']");

            PoolStatus status = pool.await(
                    "backing off again",
                    found -> found.backoff() != null && found.backoff().failures() >= 2);

            Condition degraded = status.condition("Degraded").orElseThrow();
            assertThat(degraded.getReason()).isEqualTo("MemberFailed");
            assertThat(degraded.getMessage()).contains("code 7", "kubectl logs failing-");
            int made = history.leasesByMember().size();
            assertThat((long) made)
                    .isLessThanOrEqualTo(pool.get().readStatus().backoff().failures() + 1);
        }
    }

    @Test
    void idlePoolAndItsLeasesAreNotWritten(TestNamespace namespace) {
        PoolHandle pool = PoolHandle.create(namespace, "idle", "size: 0, warm: 0, " + BUSYBOX);
        SandboxHandle lease = pool.lease("waits");
        lease.await("PoolExhausted");
        pool.awaitCounts(0, 0, 1);
        String poolVersion = pool.get().getMetadata().getResourceVersion();
        JsonNode leaseBefore = lease.get();

        eventually("nothing to change")
                .during(Duration.ofSeconds(2))
                .until(() -> pool.get().getMetadata().getResourceVersion().equals(poolVersion)
                        && lease.get().equals(leaseBefore));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size: 2, warm: 3, image: a                           | spec.warm | 3 is above size 2
            size: 10001, image: a                                | spec.size | less than or equal to 10000
            image: a                                             | spec.size | Required
            size: 1, image: a, clock: {advance: 1d}              | spec.clock | set them on the lease
            size: 1, image: a, clock: {reset: again}             | spec.clock | set them on the lease
            size: 1, image: a, clock: {ofset: 1d}                | spec.clock | unknown key
            size: 1, from: {pool: other}                         | spec.from | write from: {snapshot: NAME}
            size: 1                                              | spec      | exactly one of image, podTemplate
            """)
    void applyRefusesAPool(String spec, String field, String cause, TestCluster cluster) {
        assertThat(refusal(cluster, PoolHandle.manifest("refused", spec))).contains(field, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            clock: {timeZone: UTC}       | set them on the pool
            clock: {onRestore: Continue} | set them on the pool
            command: [date]              | set them on the pool
            image: a                     | exactly one of image, podTemplate
            state: Stopped               | write Paused
            """)
    void applyRefusesALeaseThatAsksWhatThePoolDecides(String fields, String wayOut, TestCluster cluster) {
        assertThat(refusal(cluster, SandboxHandle.manifest("refused", "from: {pool: a}, " + fields)))
                .contains(wayOut);
    }

    private static String refusal(TestCluster cluster, String manifest) {
        Result result = cluster.kubectl("create", "--dry-run=server", "--validate=false", "--filename=-")
                .input(manifest)
                .run();
        assertThat(result.succeeded()).as(result.output()).isFalse();
        return result.stderr();
    }
}
