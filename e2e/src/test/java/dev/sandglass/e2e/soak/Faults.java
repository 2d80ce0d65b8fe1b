package dev.sandglass.e2e.soak;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.devtool.local.LocalCluster;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Kills each part in turn, in a new order each time round. Their supervisors bring them back. */
final class Faults {
    private enum Victim {
        CONTROLLER,
        AGENT,
        CONTAINERD,
        API_SERVER,
        OBJECT_STORE
    }

    /** Waits some seconds for a node to be in the middle of a step, which a kill at a random time would seldom meet. */
    private static final String AIM = """
            cd /run/sandglass/sandboxes
            busy() { ls */hold.* */halted */changing 2>/dev/null | grep -q . || grep -sL '^sentry ' */plan | grep -q .; }
            for _ in $(seq 100); do busy && break; sleep 0.05; done
            sleep 0.%03d
            """;

    private final TestCluster cluster;
    private final TestBucket bucket;
    private final Random random;
    private final List<Victim> waiting = new ArrayList<>();
    private final Map<Victim, Integer> tally = new EnumMap<>(Victim.class);

    Faults(TestCluster cluster, TestBucket bucket, Random random) {
        this.cluster = cluster;
        this.bucket = bucket;
        this.random = random;
    }

    Map<?, Integer> tally() {
        return tally;
    }

    /** Goes on past the stop until each part has had its turn once. */
    void strikeUntil(Instant stop) {
        try {
            while (Instant.now().isBefore(stop) || tally.size() < Victim.values().length) {
                if (waiting.isEmpty()) {
                    waiting.addAll(List.of(Victim.values()));
                    Collections.shuffle(waiting, random);
                }
                Thread.sleep(1000 + random.nextInt(tally.size() < Victim.values().length ? 6000 : 20_000));
                Victim victim = waiting.remove(0);
                kill(victim);
                tally.merge(victim, 1, Integer::sum);
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private void kill(Victim victim) throws IOException {
        String node = cluster.nodes().get(random.nextInt(cluster.nodes().size()));
        String aim = random.nextBoolean() ? AIM.formatted(random.nextInt(400)) : "";
        switch (victim) {
            case CONTROLLER -> kill(cluster.nodes(), "", cluster.controller().pidInShell());
            case AGENT -> kill(List.of(node), aim, cluster.agent().pidInShell());
            case CONTAINERD -> kill(List.of(node), aim, pidOfUnit("containerd"));
            case API_SERVER -> kill(List.of(LocalCluster.CONTROL_PLANE), "", pidOfUnit("kube-apiserver"));
            case OBJECT_STORE -> {
                bucket.stop();
                bucket.start();
            }
        }
        System.out.println(Instant.now() + " Killed " + victim);
    }

    /** The process may not be back from its last death yet. */
    private void kill(List<String> machines, String aim, String pid) {
        eventually("a process to kill")
                .until(() -> machines.stream()
                        .anyMatch(machine -> cluster.onNode(machine, "sh", "-c", aim + "kill -KILL " + pid)
                                .run()
                                .succeeded()));
    }

    private static String pidOfUnit(String unit) {
        return "$(cat /run/units/%s.pid)".formatted(unit);
    }

    void awaitRecovery() throws IOException {
        eventually("the API server")
                .until(() -> cluster.kubectl("get", "--raw=/readyz").run().succeeded());
        cluster.release().awaitReady();
    }
}
