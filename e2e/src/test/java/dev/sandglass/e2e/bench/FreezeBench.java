package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.Witness;
import org.junit.jupiter.api.Test;

/** How much time a guest that reads its clocks in a tight loop sees pass in a freeze. */
@Benchmark
class FreezeBench {
    @Test
    void timeSeenPerFreeze(TestNamespace namespace, Results results) throws Exception {
        Guests.start(namespace, "busy", "clock: {offset: -400d}");
        Samples seen = Samples.times("time seen per freeze");

        try (Witness spin = new Witness(namespace, "busy", "spin")) {
            spin.freezeOften(50).forEach(freeze -> seen.add(freeze.seen()));
            spin.stop();
        }

        results.add(seen, null, Goal.atMost(1));
    }
}
