package dev.sandglass.e2e.node;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import org.junit.jupiter.api.Test;

/** Cilium leaves a pod's device at its full MTU, and puts the tunnel's on the default route. */
@Disruptive
class RouteMtuIT {
    private static final String PLUGIN = "/usr/local/lib/cni/ptp";
    private static final int MTU = 1280;
    private static final int TCP_AND_IP_HEADERS = 40;

    @Test
    void guestAsksForSegmentsThatFitItsRoute(TestCluster cluster, TestNamespace namespace) {
        assumeTrue(cluster.isLocal(), "it replaces the CNI plugin");
        String node = cluster.nodes().get(0);
        cluster.sh(node, "mv %1$s %1$s.real".formatted(PLUGIN));
        try {
            cluster.onNode(node, "install", "/dev/stdin", PLUGIN)
                    .input("""
                    #!/bin/sh -e
                    %s.real
                    [ "$CNI_COMMAND" != ADD ] || nsenter --net="$CNI_NETNS" sh -c 'ip route change $(ip route show default) mtu %d'
                    """.formatted(PLUGIN, MTU))
                    .output();
            Guests.start(namespace, "narrow", Guests.on(node));
        } finally {
            cluster.sh(node, "mv %1$s.real %1$s".formatted(PLUGIN));
        }
        var pod = namespace.get("pod/narrow").path("status");

        // The kubelet's port is a server on the node that waits for its client to speak.
        namespace.exec(
                "narrow",
                "sh",
                "-c",
                "(while :; do sleep 5 | nc $0 10250; done) </dev/null >/dev/null 2>&1 &",
                pod.path("hostIP").asText());

        String segmentSize = eventually("the guest to connect")
                .until(
                        () -> cluster.sh(
                                node,
                                "ss -Htin state established dst %s | sed -n 's/.* mss:\\([0-9]*\\).*/\\1/p' | head -n 1"
                                        .formatted(pod.path("podIP").asText())),
                        found -> !found.isEmpty());
        assertThat(Integer.parseInt(segmentSize)).isBetween(MTU - 200, MTU - TCP_AND_IP_HEADERS);
    }
}
