package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.Sandglass;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.bench.fixtures.DirectExec;
import dev.sandglass.e2e.bench.fixtures.DirectLeases;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.python.InstalledClient;
import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A lease, one command and the release, from each client and from the command. */
@Benchmark
class LeaseAndRunBench {
    private static final int WARM = 3;
    private static final int WARM_UP = 15;
    private static final int ROUNDS = WARM_UP + 15;
    private static final int PROCESS_WARM_UP = 2;
    private static final int PROCESS_ROUNDS = PROCESS_WARM_UP + 7;

    private static final String PYTHON = """
            import sys
            from sandglass import Pool
            pool = Pool.attach("pool")
            for _ in sys.stdin:
                with pool.acquire() as box:
                    code = box.run(["true"]).returncode
                print(code, flush=True)
            """;

    private static final String KUBECTL = """
            echo '{"apiVersion": "sandglass.dev/v1alpha1", "kind": "Sandbox", "metadata": {"name": "task"},
              "spec": {"from": {"pool": "pool"}}}' | kubectl create --filename=-
            kubectl exec "$(kubectl wait sbx/task --for=condition=Ready --output=jsonpath={.status.podName})" -- true
            kubectl delete sbx/task --wait=false
            """;

    @Test
    void fromEachClient(
            @TempDir Path folder, TestCluster cluster, TestNamespace namespace, UserShell user, Results results)
            throws Exception {
        // With no room to spare, the refill begins after the release. The baseline starts no pod either.
        PoolHandle pool = PoolHandle.create(
                namespace, "pool", "size: %d, warm: %d, image: '%s'".formatted(WARM, WARM, Images.BUSYBOX));
        pool.awaitCounts(WARM, 0, 0);
        Samples java = Samples.times("lease, run, release: Java");
        Samples python = Samples.times("lease, run, release: Python");
        Samples direct = Samples.times("4 writes and an exec");
        Samples.Work rest = () -> {
            pool.awaitCounts(WARM, 0, 0);
            Thread.sleep(300);
        };
        try (DirectLeases baseline = new DirectLeases(namespace);
                Sandglass client =
                        Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
                Dialogue program =
                        new Dialogue(InstalledClient.in(folder, cluster).python(user, "-c", PYTHON))) {
            baseline.createLike(namespace.client().pods().list().getItems().get(0), "plain");
            Pod plain = namespace.awaitPod("plain");
            SandboxStatus status;
            try (SandboxHandle model = client.lease("pool")) {
                status = namespace
                        .client()
                        .resources(Sandbox.class)
                        .withName(model.name())
                        .require()
                        .readStatus();
            }
            for (int round = 0; round < ROUNDS; round++) {
                String name = "direct-" + round;
                String last = "direct-" + (round - 1);
                rest.run();
                direct.time(() -> {
                    baseline.lease(name, plain, status);
                    DirectExec.runTrue(namespace, "plain");
                    baseline.release(last);
                });
                rest.run();
                java.time(() -> {
                    try (SandboxHandle lease = client.lease("pool")) {
                        assertThat(lease.exec("true").exitCode()).isZero();
                    }
                });
                rest.run();
                python.time(() -> assertThat(program.ask("")).isEqualTo("0"));
            }
        }
        results.add(java.afterWarmUp(WARM_UP), direct.afterWarmUp(WARM_UP), Goal.ratioAtMost(1.25));
        results.add(python.afterWarmUp(WARM_UP), direct.afterWarmUp(WARM_UP), Goal.ratioAtMost(1.25));

        Samples command = Samples.times("sandglass run --pool");
        Samples kubectl = Samples.times("4 calls of kubectl");
        for (int round = 0; round < PROCESS_ROUNDS; round++) {
            rest.run();
            command.time(() -> user.bash("sandglass run --pool pool -- true").output());
            rest.run();
            kubectl.time(() -> user.bash(KUBECTL).output());
        }
        results.add(command.afterWarmUp(PROCESS_WARM_UP), kubectl.afterWarmUp(PROCESS_WARM_UP), Goal.ratioAtMost(1));
    }
}
