package dev.sandglass.e2e.bench;

import dev.sandglass.e2e.bench.fixtures.StockRuntime;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The memory of an idle sandbox with all its processes on the node, beside the same pod under gVisor's own shim. */
@Benchmark
class IdleSandboxBench {
    private static final int PODS = 20;
    private static final int ROUNDS = 2;
    private static final Duration SETTLE = Duration.ofSeconds(10);

    /** Shared pages count once in all, and so do the programs' own. */
    private static final String PROPORTIONAL_SIZES = """
            cd /proc; for pid in [0-9]*; do echo $pid $(sed -n 's/^Pss: *\\([0-9]*\\).*/\\1/p' $pid/smaps_rollup 2>/dev/null) 0; done""";

    @Test
    void memory(TestCluster cluster, TestNamespace namespace, Results results) throws Exception {
        Guests.start(namespace, "model", "");
        Sentry model = Sentry.of(cluster, namespace, "model");
        Samples own = Samples.in("idle sandbox: memory", "MiB");
        Samples stock = Samples.in("under gVisor's shim", "MiB");
        clear(namespace);
        try (StockRuntime runtime = StockRuntime.withOwnShim(model)) {
            for (int round = 0; round < ROUNDS; round++) {
                own.add(perPod(
                        model,
                        namespace,
                        name -> Guests.apply(namespace, name, "clock: {offset: -30d}, " + Guests.on(model.node()))));
                stock.add(perPod(
                        model,
                        namespace,
                        name -> namespace.client().resource(runtime.pod(name)).create()));
            }
        }
        results.add(own, stock, Goal.ratioAtMost(1));
    }

    private static double perPod(Sentry model, TestNamespace namespace, Consumer<String> create)
            throws InterruptedException {
        Map<String, Long> before = kibibytesByProcess(model);
        List<String> names = IntStream.range(0, PODS).mapToObj(i -> "idle" + i).toList();
        names.forEach(create);
        names.forEach(namespace::awaitPod);
        Thread.sleep(SETTLE.toMillis());
        Map<String, Long> added = new HashMap<>(kibibytesByProcess(model));
        added.keySet().removeAll(before.keySet());
        clear(namespace);
        return added.values().stream().mapToLong(Long::longValue).sum() / 1024.0 / PODS;
    }

    private static void clear(TestNamespace namespace) throws InterruptedException {
        namespace.kubectl("delete", "sbx,pods", "--all").output();
        Thread.sleep(SETTLE.toMillis());
    }

    private static Map<String, Long> kibibytesByProcess(Sentry model) {
        return model.cluster()
                .sh(model.node(), PROPORTIONAL_SIZES)
                .lines()
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(words -> words[0], words -> Long.valueOf(words[1])));
    }
}
