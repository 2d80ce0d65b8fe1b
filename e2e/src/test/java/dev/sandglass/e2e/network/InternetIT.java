package dev.sandglass.e2e.network;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.networking.v1.IPBlock;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicySpec;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks the object alone, since the local cluster's CNI enforces no policy. Nothing is sent to any address. */
@EndToEnd
class InternetIT {
    private static final String NAME = "sandglass-internet";

    @Test
    void policyAllowsDnsAndPublicAddressesToThoseWhoAskAndToTheirCopies(TestNamespace namespace) {
        SandboxHandle agent = SandboxHandle.create(namespace, "agent", BUSYBOX + ", network: Internet");
        SandboxHandle copy = SandboxHandle.create(namespace, "copy", "from: {sandbox: agent}");
        SandboxHandle freed = SandboxHandle.create(namespace, "freed", "from: {sandbox: agent}, network: Cluster");
        Stream.of(agent, copy, freed).forEach(sandbox -> sandbox.await("Running"));
        NetworkPolicySpec spec = policy(namespace).getSpec();

        assertThat(namespace
                        .client()
                        .pods()
                        .withLabelSelector(spec.getPodSelector())
                        .list()
                        .getItems())
                .extracting(pod -> pod.getMetadata().getName())
                .containsExactlyInAnyOrder("agent", "copy");
        assertThat(spec.getPolicyTypes()).containsExactly("Egress");
        assertThat(spec.getEgress()).hasSize(2);
        assertThat(spec.getEgress().get(0).getPorts())
                .extracting(port -> port.getProtocol() + port.getPort().getIntVal())
                .containsExactly("UDP53", "TCP53");
        assertThat(spec.getEgress().get(0).getTo())
                .singleElement()
                .satisfies(peer ->
                        assertThat(peer.getNamespaceSelector().getMatchLabels()).containsValue("kube-system"));
        List<IPBlock> blocks = spec.getEgress().get(1).getTo().stream()
                .map(NetworkPolicyPeer::getIpBlock)
                .toList();
        assertThat(List.of("1.2.3.4", "172.32.0.1", "100.128.0.1", "223.255.255.1", "2600::1"))
                .allMatch(address -> allows(blocks, address));
        assertThat(List.of(
                        "10.0.0.1",
                        "172.31.255.255",
                        "192.168.1.1",
                        "169.254.0.1",
                        "100.64.0.1",
                        "127.0.0.1",
                        "255.255.255.255",
                        "fd00::1",
                        "fe80::1",
                        "64:ff9b::a00:1"))
                .noneMatch(address -> allows(blocks, address));

        namespace
                .kubectl("patch", "networkpolicy", NAME, "--type=merge", "--patch={\"spec\": {\"egress\": [{}]}}")
                .output();
        eventually("the policy to be mended")
                .until(() -> policy(namespace).getSpec().equals(spec));
    }

    @Test
    void noMemberStartsWithoutThePolicyAndADeletedOneComesBack(TestNamespace namespace) {
        namespace
                .kubectl("create", "quota", "none", "--hard=count/networkpolicies.networking.k8s.io=0")
                .output();
        eventually("the quota to count")
                .until(() -> namespace.get("quota/none").at("/status/used").size() == 1);
        PoolHandle pool = PoolHandle.create(namespace, "agents", BUSYBOX + ", size: 1, network: Internet");
        SandboxHandle single = SandboxHandle.create(namespace, "single", BUSYBOX + ", network: Internet");

        single.await("PolicyRefused");
        namespace.awaitEventSaying("agents", NAME, "exceeded quota");
        assertThat(namespace.names("pods")).isEmpty();

        namespace.kubectl("delete", "sbx/single", "quota/none").output();
        pool.awaitCounts(1, 0, 0);
        namespace.kubectl("delete", "networkpolicy", NAME, "--wait=false").output();
        eventually("the policy to come back").until(() -> policy(namespace) != null);
    }

    private static NetworkPolicy policy(TestNamespace namespace) {
        return namespace.client().network().networkPolicies().withName(NAME).get();
    }

    private static boolean allows(List<IPBlock> blocks, String address) {
        return blocks.stream()
                .anyMatch(block -> contains(block.getCidr(), address)
                        && block.getExcept().stream().noneMatch(except -> contains(except, address)));
    }

    private static boolean contains(String cidr, String address) {
        String[] parts = cidr.split("/", -1);
        try {
            byte[] network = InetAddress.getByName(parts[0]).getAddress();
            byte[] host = InetAddress.getByName(address).getAddress();
            int hostBits = network.length * Byte.SIZE - Integer.parseInt(parts[1]);
            return network.length == host.length
                    && new BigInteger(1, network).xor(new BigInteger(1, host)).bitLength() <= hostBits;
        } catch (UnknownHostException e) {
            throw new AssertionError(e);
        }
    }
}
