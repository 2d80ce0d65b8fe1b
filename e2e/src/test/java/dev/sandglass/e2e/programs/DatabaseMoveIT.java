package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;

@Disruptive
@Lengthy
class DatabaseMoveIT {
    private static final int WRITERS = 4;

    /** Each line of the pod's log is a row that the server has said is committed. */
    private static final String LOAD = """
            for writer in $(seq %d); do
              seq -f "insert into entries values ($writer, %%.0f) returning writer || ' ' || n;" 100000000 \\
                | runuser -u postgres -- psql -Atq >/proc/1/fd/1 2>/failure-$writer &
            done </dev/null >/dev/null 2>&1""".formatted(WRITERS);

    @Test
    void postgresUnderLoadIsFrozenStoppedAndRestoredAYearLaterOnAnotherNode(
            TestCluster cluster, TestNamespace namespace) throws IOException {
        assumeTrue(cluster.nodes().size() > 1, "it needs two nodes");
        Workbench.load(cluster);
        try (TestBucket bucket = cluster.startBucket()) {
            cluster.upgrade(bucket.chartValues());
            String here = "saveOnStop: memory, clock: {offset: 0}, "
                    + Guests.on(cluster.nodes().get(0));
            Workbench database = Workbench.start(namespace, "database", here);
            database.sh(Workbench.START_POSTGRES);
            database.sql(
                    "create table entries (writer int, n int, at timestamptz default now(), primary key (writer, n))");
            database.sh(LOAD);
            eventually("the load to run").until(() -> committed(namespace).size() > 2000);

            Guests.pause(namespace, "database");
            assertThat(database.sandbox().get().at("/status/clock").has("frozenAt"))
                    .isTrue();
            List<String> committed = committed(namespace);
            Guests.ask(namespace, "database", "Stopped");
            Guests.awaitPhase(namespace, "database", Phase.STOPPED);
            database.sandbox().awaitNoPod();
            String there = cluster.nodes().get(1);
            database.sandbox()
                    .edit(Workbench.IMAGE + ", saveOnStop: memory, state: Running, clock: {offset: 1y}, "
                            + Guests.on(there))
                    .await("Running", 2);

            assertThat(database.sandbox().pod().getSpec().getNodeName()).isEqualTo(there);
            eventually("every writer to go on, a year later")
                    .until(
                            () -> database.sql("select count(distinct writer) from entries"
                                    + " where at > (select min(at) from entries) + interval '364 days'"),
                            Integer.toString(WRITERS)::equals);
            assertThat(new HashSet<>(database.sql("select writer || ' ' || n from entries")
                            .lines()
                            .toList()))
                    .containsAll(committed);
            assertThat(database.sql("select count(*) - max(n) from entries group by writer")
                            .lines())
                    .containsOnly("0");
            assertThat(database.sh("cat /failure-*")).isEmpty();
        }
    }

    private static List<String> committed(TestNamespace namespace) {
        return namespace.kubectl("logs", "database").output().lines().toList();
    }
}
