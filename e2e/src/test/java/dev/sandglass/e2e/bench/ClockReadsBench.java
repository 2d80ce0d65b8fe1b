package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.bench.fixtures.StockRuntime;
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

    @Test
    void readsPerSecond(TestCluster cluster, TestNamespace namespace, Results results) throws IOException {
        Guests.start(namespace, "hooked", "clock: {offset: -400d}");
        try (StockRuntime runtime = new StockRuntime(Sentry.of(cluster, namespace, "hooked"))) {
            namespace.client().resource(runtime.pod("stock")).create();
            namespace.awaitPod("stock");
            for (String way : List.of("vdso", "syscall")) {
                Samples hooked = Samples.in("clock reads, " + way, "per ms");
                Samples stock = Samples.in("no hook", "per ms");
                for (int round = 0; round < ROUNDS; round++) {
                    hooked.add(Double.parseDouble(namespace.exec("hooked", "witness", "rate", way)));
                    stock.add(Double.parseDouble(namespace.exec("stock", "witness", "rate", way)));
                }
                results.add(hooked, stock, Goal.ratioAtLeast(0.97));
            }
            namespace.kubectl("delete", "pod/stock").output();
        }
    }
}
