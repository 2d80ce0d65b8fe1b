package dev.sandglass.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The soak's edits and audit without its crashes, on a path that is sure to meet every transition. */
@EndToEnd
@Lengthy
@Slow
class EditsIT {
    @Test
    void editsDuringEveryTransitionLoseNothing(TestNamespace namespace) throws IOException {
        try (Edits edits = new Edits(namespace, new Random(Long.getLong("sandglass.seed", 1)));
                LostSaves lostSaves = new LostSaves(namespace)) {
            edits.allow(true);
            PoolHandle.create(namespace, "pool", "size: 1, warm: 0, " + Workload.GUEST);
            SandboxHandle lease = SandboxHandle.create(namespace, "lease", "from: {pool: pool}");
            SandboxHandle.create(namespace, "box", Workload.GUEST + ", clock: {offset: -30d}")
                    .await("Running");
            SandboxHandle copy = SnapshotHandle.capture(namespace, "base", "sandbox: box, type: memory")
                    .restore("copy", "saveOnStop: memory");
            copy.await("Running");
            namespace.exec("copy", "touch", "/work");
            for (String state : List.of("Paused", "Running", "Stopped", "Running", "Stopped")) {
                Guests.ask(namespace, "copy", state);
                copy.await(state);
            }
            lease.await("Running");
            edits.allow(false);

            new Audit(namespace).run();

            assertThat(namespace.exec("copy", "ls", "/work")).isEqualTo("/work");
            assertThat(lostSaves.found()).isEmpty();
            assertThat(edits.refusals()).isEmpty();
            assertThat(edits.tally()).containsOnlyKeys(Transition.values());
        }
    }
}
