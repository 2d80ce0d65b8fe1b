package dev.sandglass.e2e.pause;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.Witness;
import org.junit.jupiter.api.Test;

@EndToEnd
@Lengthy
@Slow
class ManyFreezesIT {
    private static final int FREEZES = 50;

    @Test
    void busyGuestSeesNoStepBackAndNoneOfThePausedTime(TestNamespace namespace) throws Exception {
        Guests.start(namespace, "busy", "clock: {offset: -400d}, resources: {requests: {cpu: 300m}}");

        // A guest also sees its waits for a processor, so how much it sees of a freeze is for FreezeBench to tell.
        try (Witness spin = new Witness(namespace, "busy", "spin")) {
            spin.freezeOften(FREEZES);
            spin.stop();
        }

        Guests.assertRunsAsReported(namespace, "busy");
        // Without its fast path the vDSO would make the system call, and cost the same.
        Guests.pause(namespace, "busy");
        Guests.resume(namespace, "busy");
        JsonNode cost = Guests.json(namespace.exec("busy", "witness", "speed"));
        assertThat(cost.get("vdso").asLong()).isLessThan(cost.get("syscall").asLong() / 5);
    }
}
