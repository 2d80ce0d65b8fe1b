package dev.sandglass.e2e.pool;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.pool.PoolHandle.member;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.util.List;
import org.junit.jupiter.api.Test;

@EndToEnd
class LeasesIT {
    @Test
    void eachLeaseGetsACleanMemberInOrderOfCreation(TestCluster cluster, TestNamespace namespace) {
        PoolHandle pool = PoolHandle.create(namespace, "one", "size: 1, " + BUSYBOX + ", clock: {offset: -30d}");
        PoolStatus filled = pool.await("Filled");
        List<String> reserve = pool.unleased();

        String first = member(pool.lease("first"));
        assertThat(reserve).containsExactly(first);
        assertThat(namespace.awaitPod(first).getMetadata().getLabels())
                .containsEntry(Names.POOL_LABEL, "one")
                .containsEntry(Names.SANDBOX_LABEL, "first");
        namespace.exec(first, "touch", "/secret", "/tmp/secret");

        // Against the order of their names.
        SandboxHandle second = pool.lease("z");
        SandboxHandle third = pool.lease("a");
        assertThat(condition(second.await("PoolExhausted"), "Reconciling", "status"))
                .isEqualTo("True");
        pool.awaitCounts(0, 1, 2);
        assertThat(namespace.kubectl("get", "sbxpool").output().replaceAll(" +", " "))
                .startsWith("NAME READY SIZE WARM STARTING LEASED WAITING CLOCK AGE\none True 1 0 0 1 2 -30d ");

        pool.release("first");
        String next = member(second);
        assertThat(pool.members()).containsExactly(next).doesNotContain(first);
        assertThat(namespace.exec(next, "ls", "/", "/tmp")).contains("bin").doesNotContain("secret");
        third.await("PoolExhausted");
        assertThat(pool.awaitCounts(0, 1, 1).condition("Ready")).isEqualTo(filled.condition("Ready"));

        String tags = "namespace=\"%s\",pool=\"one\"".formatted(namespace.name());
        eventually("the pool's metrics")
                .untilAsserted(() -> assertThat(cluster.controller()
                                .fetch(cluster.controller().pods().get(0), 8080, "/metrics")
                                .output())
                        .contains(
                                "sandglass_pool_members{" + tags + ",state=\"warm\"} 0",
                                "sandglass_pool_members{" + tags + ",state=\"leased\"} 1",
                                "sandglass_pool_waiting_leases{" + tags + "} 1",
                                "sandglass_pool_lease_seconds_count{" + tags + ",start=\"warm\"} 1",
                                "sandglass_pool_lease_seconds_count{" + tags + ",start=\"cold\"} 1"));
    }

    @Test
    void leaseThatFinishesGivesUpItsPlace(TestNamespace namespace) {
        SandboxHandle completes = new PoolHandle(namespace, "late").lease("completes");
        completes.await("WaitingForPool");
        String command = "command: [sh, -c, 'until [ -e /done ]; do sleep 0.1; done; echo bye']";
        PoolHandle pool = PoolHandle.create(namespace, "late", "size: 1, warm: 0, " + BUSYBOX + ", " + command);
        String spent = member(completes);
        SandboxHandle expires = pool.lease("expires", "ttl: 1s");
        SandboxHandle loses = pool.lease("loses", "onPodLost: Replace");
        expires.await("PoolExhausted");

        namespace.tryExec(spent, "touch", "/done");
        completes.await("Completed");
        expires.await("Expired");
        namespace.kubectl("delete", "pod", member(loses)).output();

        assertThat(loses.await("PodLost").path("phase").asText()).isEqualTo("Failed");
        pool.awaitCounts(0, 0, 0);
        assertThat(pool.members()).containsExactly(spent);
        assertThat(namespace.kubectl("logs", spent).output()).isEqualTo("bye");
    }

    @Test
    void editReplacesTheReserveAndLeavesRunningLeasesAlone(TestNamespace namespace) {
        String spec = "size: %d, warm: %d, " + BUSYBOX + ", clock: {start: '%s-06-01T00:00:00Z'}";
        try (MemberHistory history = new MemberHistory(namespace)) {
            PoolHandle pool = PoolHandle.create(namespace, "edited", spec.formatted(3, 2, 2001));
            SandboxHandle before = pool.lease("before");
            String kept = member(before);
            pool.awaitCounts(2, 1, 0);
            List<String> old = pool.unleased();

            pool.edit(spec.formatted(3, 2, 2002));
            String fresh = member(pool.lease("after"));

            assertThat(namespace.exec(fresh, "date", "+%Y")).isEqualTo("2002");
            assertThat(pool.awaitCounts(1, 2, 0).clock().start()).isEqualTo("2002-06-01T00:00:00Z");
            pool.await("Filled");
            assertThat(pool.members()).hasSize(3).doesNotContainAnyElementsOf(old);
            assertThat(history.most()).isEqualTo(3);

            pool.edit(spec.formatted(0, 0, 2002)).awaitCounts(0, 2, 0);
            pool.edit(spec.formatted(3, 1, 2002)).awaitCounts(1, 2, 0);
            namespace
                    .kubectl("delete", "sbxpool/edited", "--cascade=foreground")
                    .output();

            assertThat(pool.members()).containsExactlyInAnyOrder(kept, fresh);
            assertThat(member(before)).isEqualTo(kept);
            assertThat(namespace.exec(kept, "date", "+%Y")).isEqualTo("2001");
        }
    }

    @Test
    void kubectlScaleSetsTheReserveWithinTheSize(TestNamespace namespace) {
        PoolHandle pool = PoolHandle.create(namespace, "scaled", "size: 2, warm: 0, " + BUSYBOX);
        assertThat(pool.await("Filled").clock()).isNull();
        assertThat(pool.members()).isEmpty();

        scale(namespace, 2).output();
        pool.awaitCounts(2, 0, 0);
        Result tooMany = scale(namespace, 3).run();
        assertThat(tooMany.succeeded()).isFalse();
        assertThat(tooMany.stderr()).contains("spec.warm", "3 is above size 2", "raise size");

        List<String> both = pool.members();
        scale(namespace, 1).output();
        pool.awaitCounts(1, 0, 0);
        eventually("the surplus to go")
                .untilAsserted(() -> assertThat(pool.members()).hasSize(1).isSubsetOf(both));
    }

    private static Command scale(TestNamespace namespace, int warm) {
        return namespace.kubectl("scale", "sbxpool/scaled", "--replicas=" + warm);
    }
}
