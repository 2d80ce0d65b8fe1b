package dev.sandglass.e2e.soak;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.local.LocalCluster;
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
        AGENTS,
        CONTAINERD,
        API_SERVER,
        OBJECT_STORE
    }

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

    private void kill(Victim victim) throws IOException, InterruptedException {
        switch (victim) {
            case CONTROLLER -> killOnNodes("controller[.]jar");
            case AGENTS -> killOnNodes("agent[.]jar");
            case CONTAINERD ->
                killUnit(cluster.nodes().get(random.nextInt(cluster.nodes().size())), "containerd");
            case API_SERVER -> killUnit(LocalCluster.CONTROL_PLANE, "kube-apiserver");
            case OBJECT_STORE -> {
                bucket.stop();
                bucket.start();
            }
        }
    }

    /** It needs neither the API server nor containerd, which may be down, and sees only its own node's processes. */
    private void killOnNodes(String jar) {
        for (String node : cluster.nodes()) {
            cluster.onNode(
                            node,
                            "sh",
                            "-c",
                            "kill -KILL $(grep -l '/opt/sandglass/%s' /proc/[0-9]*/cmdline | cut -d / -f 3)"
                                    .formatted(jar))
                    .run();
        }
    }

    private void killUnit(String machine, String unit) {
        cluster.onNode(
                        machine,
                        "sh",
                        "-ec",
                        "systemctl start %1$s; kill -KILL $(cat /run/units/%1$s.pid)".formatted(unit))
                .output();
    }

    void awaitRecovery() throws IOException {
        eventually("the API server")
                .until(() -> cluster.kubectl("get", "--raw=/readyz").run().succeeded());
        cluster.release().awaitReady();
    }
}
