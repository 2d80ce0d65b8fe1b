package dev.sandglass.e2e.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Measurements of one thing, in one unit. The median is what counts. */
record Samples(String what, String unit, List<Double> values) {
    /** Something to time. */
    interface Work {
        void run() throws Exception;
    }

    /** None yet, for {@link #time} or {@link #add(Duration)}. */
    static Samples times(String what) {
        return in(what, "ms");
    }

    /** None yet, for {@link #add(double)}. */
    static Samples in(String what, String unit) {
        return new Samples(what, unit, new ArrayList<>());
    }

    /** One figure that is no time, such as a size or a count. */
    static Samples of(String what, double value, String unit) {
        return new Samples(what, unit, List.of(value));
    }

    void time(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        add(Duration.ofNanos(System.nanoTime() - start));
    }

    void add(Duration time) {
        add(time.toNanos() / 1e6);
    }

    void add(double value) {
        values.add(value);
    }

    /** Leaves out the rounds in which the JVMs were still compiling. */
    Samples afterWarmUp(int rounds) {
        return new Samples(what, unit, values.subList(rounds, values.size()));
    }

    /** The value that this many in a hundred do not exceed, as a figure of its own. */
    Samples percentile(int percent) {
        List<Double> sorted = values.stream().sorted().toList();
        return of(what + ", p" + percent, sorted.get((sorted.size() * percent - 1) / 100), unit);
    }

    @JsonProperty
    double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
}
