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
        // It is a job of every minute, whose time cannot be measured apart from the steps.
        day.turnOffAutovacuum();

        long start = System.nanoTime();
        day.clock().change("advance: 1d, step: 1m");
        Duration whole = Duration.ofNanos(System.nanoTime() - start);
        // A day that left jobs out would be quicker.
        assertThat(day.runs()).hasSize(SteppedDay.JOBS);
        Duration jobs = day.timeOfAJob(TIMED_JOBS).multipliedBy(SteppedDay.JOBS);

        results.add(
                Samples.of("stepped day", whole.toMillis() / 1e3, "s"),
                Samples.of("its jobs", jobs.toMillis() / 1e3, "s"),
                null);
        Samples step = Samples.times("step of that day, beyond the jobs");
        step.add(whole.minus(jobs).dividedBy(SteppedDay.STEPS));
        results.add(step, null, Goal.atMost(20));
    }
}
