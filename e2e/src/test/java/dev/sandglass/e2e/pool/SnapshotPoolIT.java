package dev.sandglass.e2e.pool;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.pool.PoolHandle.member;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EndToEnd
class SnapshotPoolIT {
    @ParameterizedTest
    @CsvSource({"filesystem, Running, 2", "memory, Frozen, 1"})
    void poolStartsFromTheSnapshotOfALeaseOnItsOwnClock(String type, String idle, int starts, TestNamespace namespace) {
        String command = "command: [sh, -c, 'echo started >> /starts; exec sleep infinity']";
        PoolHandle origin = PoolHandle.create(
                namespace, "origin", "size: 1, warm: 0, clock: {offset: 5y}, " + BUSYBOX + ", " + command);
        PoolHandle pool = PoolHandle.create(
                namespace,
                "restored",
                "size: 1, idle: %s, from: {snapshot: base}, clock: {start: '2001-06-01T00:00:00Z'}".formatted(idle));
        pool.await("WaitingForSnapshot");
        namespace.exec(member(origin.lease("prepared")), "sh", "-c", "echo baseline > /work");

        SnapshotHandle.create(namespace, "base", "sandbox: prepared, type: " + type);
        pool.await("Filled");
        origin.release("prepared");
        namespace.kubectl("delete", "sbxsnap/base", "--wait=false").output();

        // The second member is restored after the deletion was asked for.
        for (String lease : List.of("first", "second")) {
            String member = member(pool.lease(lease));
            assertThat(namespace.exec(member, "sh", "-c", "date +%Y; cat /work; echo spoilt > /work"))
                    .isEqualTo("2001\nbaseline");
            eventually("the first process to have started")
                    .untilAsserted(() ->
                            assertThat(namespace.exec(member, "cat", "/starts")).hasLineCount(starts));
            pool.release(lease);
        }

        namespace.kubectl("delete", "sbxpool/restored").output();
        eventually("the snapshot to go").until(() -> namespace.names("sbxsnap").isEmpty());
    }
}
