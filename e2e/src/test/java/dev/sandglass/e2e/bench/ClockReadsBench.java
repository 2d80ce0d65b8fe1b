package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.bench.fixtures.StockRuntime;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * How often a guest can read its wall clock, beside a guest of the same runsc without the hook.
 *
 * <p>A system call on systrap is handed between two threads, which now and then lose their CPU. That makes the mean rates of two
 * equal guests differ by a tenth. So this takes the median reading in each of many short spans, in random order, and a second
 * guest without the hook shows what noise is left.
 */
@Benchmark
class ClockReadsBench {
    private static final Map<String, Integer> ROUNDS = new TreeMap<>(Map.of("vdso", 10, "syscall", 60));
    private static final int SPANS_PER_ROUND = 15;

    private final Random random = new Random();

    /** A program that stays open, so that a span can begin at once. */
    private record Reader(Dialogue guest, Samples samples) {}

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void readsPerSecond(TestCluster cluster, TestNamespace namespace, Results results) throws IOException {
        Guests.start(namespace, "hooked", "clock: {offset: -400d}");
        Sentry model = Sentry.of(cluster, namespace, "hooked");
        try (StockRuntime runtime = new StockRuntime(model)) {
            for (String pod : List.of("stock", "twin")) {
                namespace.client().resource(runtime.pod(pod)).create();
                namespace.awaitPod(pod);
            }
            Guests.start(namespace, "standing", "clock: {rate: 0}, " + Guests.on(model.node()));
            Guests.start(namespace, "fast", "clock: {rate: 86400}, " + Guests.on(model.node()));
            String cycles = namespace.exec("stock", "witness", "cycles");
            Map<String, Dialogue> guests = Stream.of("stock", "twin", "hooked", "standing", "fast")
                    .collect(Collectors.toMap(
                            pod -> pod, pod -> new Dialogue(namespace, pod, "witness", "rate", cycles)));
            try {
                for (String way : ROUNDS.keySet()) {
                    compare(namespace, guests, way, results);
                }
            } finally {
                for (Dialogue guest : guests.values()) {
                    guest.close();
                }
            }
            namespace.kubectl("delete", "pod/stock", "pod/twin").output();
        }
    }

    private void compare(TestNamespace namespace, Map<String, Dialogue> guests, String way, Results results)
            throws IOException {
        BiFunction<String, String, Reader> reader =
                (pod, label) -> new Reader(guests.get(pod), Samples.in(label, "per ms"));
        String name = "clock reads, " + way;
        List<Reader> steady = List.of(
                reader.apply("stock", "no hook"),
                reader.apply("twin", name + ", no hook either"),
                reader.apply("hooked", name),
                reader.apply("standing", name + ", rate 0"),
                reader.apply("fast", name + ", rate 86400"));
        // The controller and the agent are still busy after a resume, which must slow the baseline too.
        List<Reader> thawed =
                List.of(reader.apply("stock", "no hook, meanwhile"), reader.apply("hooked", name + ", after a thaw"));
        for (int round = 0; round < ROUNDS.get(way); round++) {
            Guests.pause(namespace, "hooked");
            Guests.resume(namespace, "hooked");
            measure(thawed, way);
            measure(steady, way);
        }
        results.add(steady.get(1).samples, steady.get(0).samples, null);
        for (Reader hooked : steady.subList(2, steady.size())) {
            results.add(hooked.samples, steady.get(0).samples, Goal.ratioAtLeast(0.97));
        }
        results.add(thawed.get(1).samples, thawed.get(0).samples, Goal.ratioAtLeast(0.97));
    }

    private void measure(List<Reader> readers, String way) throws IOException {
        List<Reader> shuffled = new ArrayList<>(readers);
        for (int span = 0; span < SPANS_PER_ROUND; span++) {
            Collections.shuffle(shuffled, random);
            for (Reader reader : shuffled) {
                reader.samples.add(Double.parseDouble(reader.guest.ask(way)));
            }
        }
    }
}
