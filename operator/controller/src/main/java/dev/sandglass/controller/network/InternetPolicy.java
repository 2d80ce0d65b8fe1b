package dev.sandglass.controller.network;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.spec.Network;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.RecordedTemplate;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicySpec;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicySpecBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Optional;

/**
 * The one NetworkPolicy of a namespace that keeps pods with {@code network: Internet} to DNS and public addresses.
 *
 * <p>It has no owner, and stays. One that went with its Sandbox or pool would go while a guest still runs: through a
 * grace period, or as a leased member.
 */
public record InternetPolicy(Caches caches) {
    private static final String NAME = Names.INTERNET_POLICY;

    /** What IANA's registry of special addresses does not call globally reachable, multicast, and Azure's node agent. */
    private static final List<String> NOT_PUBLIC = List.of(
            "0.0.0.0/8",
            "10.0.0.0/8",
            "100.64.0.0/10",
            "127.0.0.0/8",
            "168.63.129.16/32",
            "169.254.0.0/16",
            "172.16.0.0/12",
            "192.0.0.0/24",
            "192.0.2.0/24",
            "192.168.0.0/16",
            "198.18.0.0/15",
            "198.51.100.0/24",
            "203.0.113.0/24",
            "224.0.0.0/3");

    private static final NetworkPolicySpec SPEC = new NetworkPolicySpecBuilder()
            .withNewPodSelector()
            .addToMatchLabels(PodPlan.INTERNET_LABELS)
            .endPodSelector()
            .withPolicyTypes("Egress")
            .addNewEgress()
            .addNewTo()
            .withNewNamespaceSelector()
            .addToMatchLabels("kubernetes.io/metadata.name", "kube-system")
            .endNamespaceSelector()
            .endTo()
            .addNewPort()
            .withProtocol("UDP")
            .withNewPort(53)
            .endPort()
            .addNewPort()
            .withProtocol("TCP")
            .withNewPort(53)
            .endPort()
            .endEgress()
            .addNewEgress()
            .addNewTo()
            .withNewIpBlock()
            .withCidr("0.0.0.0/0")
            .withExcept(NOT_PUBLIC)
            .endIpBlock()
            .endTo()
            .addNewTo()
            .withNewIpBlock()
            .withCidr("2000::/3")
            .withExcept("2001:db8::/32")
            .endIpBlock()
            .endTo()
            .endEgress()
            .build();

    public static boolean selects(NetworkPolicy policy, Pod pod) {
        return isNeededBy(pod)
                && pod.getMetadata().getNamespace().equals(policy.getMetadata().getNamespace());
    }

    public static boolean isNeededBy(Pod pod) {
        return RecordedTemplate.networkOf(new PodView(pod)) == Network.INTERNET;
    }

    /** Creates or mends the policy if that pod needs it. Returns why it could not; a new pod must then wait. */
    public Optional<Verdict> keepFor(Pod pod) {
        if (!isNeededBy(pod)) {
            return Optional.empty();
        }
        ResourceID id = Caches.sibling(pod, NAME);
        if (caches.policies.get(id).filter(InternetPolicy::isInForce).isPresent()) {
            return Optional.empty();
        }
        NetworkPolicy wanted = new NetworkPolicyBuilder()
                .withNewMetadata()
                .withName(NAME)
                .withNamespace(pod.getMetadata().getNamespace())
                .endMetadata()
                .withSpec(SPEC)
                .build();
        try {
            // An update without a version replaces whatever is there.
            NetworkPolicy stored = caches.client.resource(wanted).unlock().createOr(NonDeletingOperation::update);
            return isInForce(caches.policies.remember(stored))
                    ? Optional.empty()
                    : refusal("it is being deleted, or a webhook has changed it");
        } catch (KubernetesClientException e) {
            return refusal(Writes.cause(e));
        }
    }

    private static boolean isInForce(NetworkPolicy policy) {
        return SPEC.equals(policy.getSpec()) && !policy.isMarkedForDeletion();
    }

    private static Optional<Verdict> refusal(String cause) {
        return Optional.of(Reason.POLICY_REFUSED.because(
                "The NetworkPolicy " + NAME + " could not be written: " + cause + "; it will be tried again"));
    }
}
