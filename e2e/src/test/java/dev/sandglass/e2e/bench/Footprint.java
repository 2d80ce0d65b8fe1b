package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.harness.Component;
import dev.sandglass.e2e.harness.TestCluster;
import java.time.Duration;

/** What a component's process uses, as its node's kernel tells it. */
record Footprint(double residentMiB, double peakMiB, Duration cpu) {
    private static final int MILLIS_PER_TICK = 10;

    /** The CPU time includes that of the programs that it has run. */
    static Footprint of(TestCluster cluster, String node, Component component) {
        String[] figures = cluster.onNode(node, "sh", "-ec", """
                        cd /proc/%s
                        awk '/VmHWM|VmRSS/ {print $2}' status; awk '{print $14 + $15 + $16 + $17}' stat
                        """.formatted(component.pidInShell()))
                .output()
                .split("\n", -1);
        return new Footprint(
                Double.parseDouble(figures[1]) / 1024,
                Double.parseDouble(figures[0]) / 1024,
                Duration.ofMillis(Long.parseLong(figures[2]) * MILLIS_PER_TICK));
    }
}
