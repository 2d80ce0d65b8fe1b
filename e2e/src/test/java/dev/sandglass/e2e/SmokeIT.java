package dev.sandglass.e2e;

import static dev.sandglass.e2e.harness.Guests.date;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.Demo;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

@EndToEnd
@AlsoOnOldStack
class SmokeIT {
    @Test
    void theDemosGuestRunsOnGvisor400DaysBehindItsNode(TestCluster cluster, TestNamespace namespace) {
        namespace.apply(Demo.SANDBOX);
        namespace.awaitCondition("sbx/demo", "Ready");
        String node = namespace.awaitPod("demo").getSpec().getNodeName();

        Instant before = date(cluster.onNode(node, "date", "+%s").output());
        Instant guest = date(namespace.exec("demo", "date", "+%s"));
        Instant after = date(cluster.onNode(node, "date", "+%s").output());

        assertThat(guest.plus(Duration.ofDays(400))).isBetween(before.minusSeconds(1), after.plusSeconds(1));
        assertThat(namespace.exec("demo", "dmesg")).contains("gVisor");
    }
}
