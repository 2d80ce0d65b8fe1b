package dev.sandglass.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Random work and edits among random crashes, in rounds that each end with an audit. {@code make soak} runs it for longer. */
@Disruptive
class SoakIT {
    private static final long SEED = Long.getLong("sandglass.seed", 1);
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("sandglass.soakSeconds", 30));
    private static final Duration ROUND = Duration.ofMinutes(4);

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS)
    void clocksSnapshotsAndNodesOutlastCrashes(TestCluster cluster, TestNamespace namespace) throws Exception {
        try (TestBucket bucket = cluster.startBucket();
                Edits edits = new Edits(namespace, new Random(~SEED));
                LostSaves lostSaves = new LostSaves(namespace)) {
            cluster.upgrade(bucket.chartValues());
            cluster.agent().start();
            Leftovers leftovers = new Leftovers(cluster, namespace, bucket);
            Random random = new Random(SEED);
            Workload workload = new Workload(namespace, new Random(random.nextLong()));
            Faults faults = new Faults(cluster, bucket, new Random(random.nextLong()));
            Audit audit = new Audit(namespace);

            // Audits take no time from the work.
            for (Duration left = LENGTH; left.toMillis() > 0; left = left.minus(ROUND)) {
                Instant stop = Instant.now().plus(Collections.min(List.of(left, ROUND)));
                CompletableFuture<Void> crashes = CompletableFuture.runAsync(() -> faults.strikeUntil(stop));
                try {
                    edits.allow(true);
                    workload.runUntil(stop);
                } finally {
                    edits.allow(false);
                    crashes.join();
                }
                faults.awaitRecovery();
                if (left.compareTo(ROUND) <= 0) {
                    audit.forgetRestores(cluster);
                }
                audit.run();
                assertThat(lostSaves.found()).isEmpty();
                assertThat(edits.refusals()).isEmpty();
                leftovers.awaitNoneOfContainers();
                System.out.printf(
                        "Seed %d at %s: did %s, edited %s, killed %s, found %s%n",
                        SEED, Instant.now(), workload.tally(), edits.tally(), faults.tally(), audit.tally());
            }

            assertThat(audit.tally().get(Audit.RESTORES))
                    .as("snapshots that were restored, which a run whose captures all fail would not reach")
                    .isGreaterThan((int) LENGTH.dividedBy(ROUND));
            assertThat(edits.tally().keySet())
                    .as("transitions with an edit, of which a short run meets only some")
                    .hasSizeGreaterThanOrEqualTo(LENGTH.dividedBy(ROUND) < 3 ? 1 : Transition.values().length);
            namespace.kubectl("delete", "daemonset", Workload.SHARED).output();
            namespace.kubectl("delete", "sandglass", "--all", "--timeout=3m").output();
            leftovers.awaitNone();
            // Later tests count its restarts.
            cluster.controller().restart();
        }
    }
}
