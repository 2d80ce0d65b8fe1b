package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.bench.fixtures.StockRuntime;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How often a guest can read its wall clock, beside a guest of the same runsc without the hook. */
@Benchmark
class ClockReadsBench {
    private static final int ROUNDS = 21;

    /** A guest with a shell that stays open, so that a span can begin at once. */
    private record Reader(String pod, String label, boolean thaws, Dialogue shell) {}

    @Test
    void readsPerSecond(TestCluster cluster, TestNamespace namespace, Results results) throws IOException {
        Guests.start(namespace, "hooked", "clock: {offset: -400d}");
        Sentry model = Sentry.of(cluster, namespace, "hooked");
        try (StockRuntime runtime = new StockRuntime(model)) {
            namespace.client().resource(runtime.pod("stock")).create();
            namespace.awaitPod("stock");
            Guests.start(namespace, "standing", "clock: {rate: 0}, " + Guests.on(model.node()));
            Guests.start(namespace, "fast", "clock: {rate: 86400}, " + Guests.on(model.node()));
            try (Dialogue stock = new Dialogue(namespace, "stock", "sh");
                    Dialogue hooked = new Dialogue(namespace, "hooked", "sh");
                    Dialogue standing = new Dialogue(namespace, "standing", "sh");
                    Dialogue fast = new Dialogue(namespace, "fast", "sh")) {
                List<Reader> readers = List.of(
                        new Reader("hooked", "", false, hooked),
                        new Reader("standing", ", rate 0", false, standing),
                        new Reader("fast", ", rate 86400", false, fast),
                        new Reader("hooked", ", after a thaw", true, hooked));
                for (String way : List.of("vdso", "syscall")) {
                    compare(namespace, readers, stock, way, results);
                }
            }
            namespace.kubectl("delete", "pod/stock").output();
        }
    }

    private static void compare(
            TestNamespace namespace, List<Reader> readers, Dialogue stock, String way, Results results)
            throws IOException {
        String span = "witness rate %s %s".formatted(way, stock.ask("witness cycles"));
        Samples baseline = Samples.in("no hook", "per ms");
        List<Samples> measured = readers.stream()
                .map(reader -> Samples.in("clock reads, " + way + reader.label(), "per ms"))
                .toList();
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < readers.size(); i++) {
                Reader reader = readers.get(i);
                if (reader.thaws()) {
                    Guests.pause(namespace, reader.pod());
                    Guests.resume(namespace, reader.pod());
                }
                measured.get(i).add(Double.parseDouble(reader.shell().ask(span)));
            }
            baseline.add(Double.parseDouble(stock.ask(span)));
        }
        for (Samples samples : measured) {
            results.add(samples, baseline, Goal.ratioAtLeast(0.97));
        }
    }
}
