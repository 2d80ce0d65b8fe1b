package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.bench.fixtures.StockRuntime;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * How often a guest can read its wall clock, beside a guest of the same runsc without the hook.
 *
 * <p>A system call on systrap is handed between two threads. For a while they spin, and then for a while they sleep, which costs more than
 * twice as much, with or without the hook. A mean or a median follows that chance mix. So this takes many short spans, in random
 * order and with new guests in each round, and compares the quick ones. A second guest without the hook shows what noise is left.
 */
@Benchmark
class ClockReadsBench {
    private static final int ROUNDS = 40;
    private static final int QUICK = 90;
    private static final int SPANS_PER_ROUND = 15;
    private static final Map<String, String> CLOCKS =
            Map.of("hooked", "offset: -400d", "standing", "rate: 0", "fast", "rate: 86400");

    private final Random random = new Random();

    private record Reader(String guest, Samples samples) {}

    /** The first of each list is the baseline of the others. */
    private record Way(String name, List<Reader> steady, List<Reader> thawed) {
        static Way of(String way) {
            BiFunction<String, String, Reader> reader =
                    (guest, label) -> new Reader(guest, Samples.in(label, "per ms"));
            String name = "clock reads, " + way;
            return new Way(
                    way,
                    List.of(
                            reader.apply("stock", "no hook"),
                            reader.apply("twin", name + ", no hook either"),
                            reader.apply("hooked", name),
                            reader.apply("standing", name + ", rate 0"),
                            reader.apply("fast", name + ", rate 86400")),
                    // The controller and the agent are still busy after a resume, which must slow the baseline too.
                    List.of(
                            reader.apply("stock", "no hook, meanwhile"),
                            reader.apply("hooked", name + ", after a thaw")));
        }
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void readsPerSecond(TestCluster cluster, TestNamespace namespace, Results results) throws IOException {
        Guests.start(namespace, "model", "");
        Sentry model = Sentry.of(cluster, namespace, "model");
        String cycles = namespace.exec("model", "witness", "cycles");
        List<Way> ways = List.of(Way.of("vdso"), Way.of("syscall"));

        try (StockRuntime runtime = new StockRuntime(model)) {
            for (int round = 0; round < ROUNDS; round++) {
                String suffix = "-" + round;
                Stream.of("stock", "twin")
                        .forEach(guest -> namespace
                                .client()
                                .resource(runtime.pod(guest + suffix))
                                .create());
                namespace.apply(CLOCKS.entrySet().stream()
                        .map(clock -> SandboxHandle.manifest(
                                clock.getKey() + suffix,
                                "%s, clock: {%s}, %s"
                                        .formatted(Guests.PROGRAMS, clock.getValue(), Guests.on(model.node()))))
                        .collect(Collectors.joining()));
                measure(namespace, suffix, cycles, ways);
                namespace.kubectl("delete", "sbx,pods", "--all").output();
            }
        }

        for (Way way : ways) {
            for (List<Reader> readers : List.of(way.steady, way.thawed)) {
                for (Reader reader : readers.subList(1, readers.size())) {
                    results.add(
                            reader.samples.percentile(QUICK),
                            readers.get(0).samples.percentile(QUICK),
                            reader.guest.equals("twin") ? null : Goal.ratioAtLeast(0.97));
                }
            }
        }
    }

    /** Each guest's program stays open, so that a span can begin at once. */
    private void measure(TestNamespace namespace, String suffix, String cycles, List<Way> ways) throws IOException {
        Map<String, Dialogue> guests = new HashMap<>();
        try {
            for (Reader reader : ways.get(0).steady) {
                namespace.awaitPod(reader.guest + suffix);
                guests.put(reader.guest, new Dialogue(namespace, reader.guest + suffix, "witness", "rate", cycles));
            }
            for (Way way : ways) {
                takeSpans(guests, way.steady, way.name);
                Guests.pause(namespace, "hooked" + suffix);
                Guests.resume(namespace, "hooked" + suffix);
                takeSpans(guests, way.thawed, way.name);
            }
        } finally {
            for (Dialogue guest : guests.values()) {
                guest.close();
            }
        }
    }

    private void takeSpans(Map<String, Dialogue> guests, List<Reader> readers, String way) throws IOException {
        List<Reader> shuffled = new ArrayList<>(readers);
        for (int span = 0; span < SPANS_PER_ROUND; span++) {
            Collections.shuffle(shuffled, random);
            for (Reader reader : shuffled) {
                reader.samples.add(Double.parseDouble(guests.get(reader.guest).ask(way)));
            }
        }
    }
}
