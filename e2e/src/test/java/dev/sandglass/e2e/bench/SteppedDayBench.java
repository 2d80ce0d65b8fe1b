package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.programs.SteppedDay;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What a day in steps of a minute costs with cron, PostgreSQL and Redis, beyond the time of its jobs. */
@Benchmark
class SteppedDayBench {
    private static final int TIMED_JOBS = 24;

    @Test
    void dayBeyondItsJobs(TestCluster cluster, TestNamespace namespace, Results results) throws IOException {
        SteppedDay day = new SteppedDay(cluster, namespace);
        day.logWorkers();

        long start = System.nanoTime();
        day.clock().change("advance: 1d, step: 1m");
        Duration whole = Duration.ofNanos(System.nanoTime() - start);
        // A day that left jobs out would be quicker.
        assertThat(day.runs()).hasSize(SteppedDay.JOBS);
        int workers = day.workers();
        Duration cron = day.timeOfAJob(TIMED_JOBS).multipliedBy(SteppedDay.JOBS);
        Duration worker = day.timeOfAWorker(Duration.ofSeconds(15));
        Duration jobs = cron.plus(worker.multipliedBy(workers));
        assertThat(jobs).isLessThan(whole);
        results.add(
                Samples.of("each of its %,d autovacuum workers".formatted(workers), (double) worker.toMillis(), "ms"),
                null,
                null);

        results.add(
                Samples.of("stepped day", whole.toMillis() / 1e3, "s"),
                Samples.of("its jobs", jobs.toMillis() / 1e3, "s"),
                null);
        Samples step = Samples.times("step of that day, beyond the jobs");
        step.add(whole.minus(jobs).dividedBy(SteppedDay.STEPS));
        results.add(step, null, Goal.atMost(20));
    }
}
