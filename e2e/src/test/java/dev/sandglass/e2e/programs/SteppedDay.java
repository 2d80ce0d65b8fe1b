package dev.sandglass.e2e.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import java.io.IOException;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** PostgreSQL, Redis and cron in one Sandbox, with a job that adds a row every ten minutes. */
public final class SteppedDay {
    public static final int JOBS = 144;
    public static final int STEPS = 1440;

    private static final String JOB = "psql -qc \"insert into runs default values\"";

    private static final String LOG = "$(echo /var/log/postgresql/*.log)";
    private static final String WORKER = "autovacuum: processing database";
    private static final Pattern WORKERS_LIFE =
            Pattern.compile("(?m)^([0-9.]+) .*pmsignal.*\\n.*" + WORKER + ".*\\n([0-9.]+) .*exited");

    private final Workbench bench;
    private final SteeredClock clock;

    /** Loads the image, and returns once the servers run and the clock is just past a job's time. */
    public SteppedDay(TestCluster cluster, TestNamespace namespace) throws IOException {
        Workbench.load(cluster);
        bench = Workbench.start(namespace, "day", "clock: {start: '2028-01-31T00:01:00Z'}");
        clock = new SteeredClock(namespace, "day");
        bench.sh(Workbench.START_POSTGRES);
        bench.sql("create table runs (at timestamptz default now())");
        bench.sh(Workbench.START_REDIS);
        clock.change("reset: servers-run");
        bench.sh("echo '*/10 * * * * postgres %s' >/etc/cron.d/job; cron </dev/null >/dev/null 2>&1".formatted(JOB));
    }

    public SteeredClock clock() {
        return clock;
    }

    /** From now on, PostgreSQL logs each worker of its autovacuum, which is a job of every minute. */
    public void logWorkers() {
        configure("log_min_messages = debug2");
    }

    public int workers() {
        return Integer.parseInt(bench.sh("grep -c '%s' %s || true".formatted(WORKER, LOG)));
    }

    /** The mean time from the request for a worker until the server sees its exit, on a clock that runs for that long. */
    public Duration timeOfAWorker(Duration span) {
        configure("log_line_prefix = '%n '", "autovacuum_naptime = 1");
        bench.sh(": >" + LOG);
        // A look into the guest would slow the workers down.
        bench.sh("sleep " + span.toSeconds());
        DoubleSummaryStatistics seconds = WORKERS_LIFE
                .matcher(bench.sh("grep -E 'pmsignal|%s|exited' %s".formatted(WORKER, LOG)))
                .results()
                .mapToDouble(life -> Double.parseDouble(life.group(2)) - Double.parseDouble(life.group(1)))
                .summaryStatistics();
        assertThat(seconds.getCount()).as("workers timed").isGreaterThan(span.toSeconds());
        return Duration.ofNanos(Math.round(1e9 * seconds.getAverage()));
    }

    private void configure(String... settings) {
        Stream.of(settings).forEach(setting -> bench.sql("alter system set " + setting));
        bench.sql("select pg_reload_conf()");
    }

    Workbench bench() {
        return bench;
    }

    /** For each run in the day's 144 slots, in order, how long after that day's midnight it began. */
    public List<Duration> runs() {
        return bench.sql("select floor(extract(epoch from at - '2028-01-31Z')) from runs"
                        + " where at >= '2028-01-31 00:10Z' and at < '2028-02-01 00:10Z' order by at")
                .lines()
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
                .toList();
    }

    /** The mean time of the job, in a session of its user as cron opens one, over that many runs in a row. */
    public Duration timeOfAJob(int runs) {
        List<Long> nanos = bench.sh(
                        "date +%%s%%N; for run in $(seq %d); do runuser -u postgres -- sh -c '%s'; done; date +%%s%%N"
                                .formatted(runs, JOB))
                .lines()
                .map(Long::valueOf)
                .toList();
        return Duration.ofNanos(nanos.get(1) - nanos.get(0)).dividedBy(runs);
    }
}
