package dev.sandglass.controller.network;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.api.model.ServicePortBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the Service of a Sandbox's name equal to its ports. Whatever else a user edits there, such as the type, stays. */
public record Services(Caches caches) {

    /** The ports must have been {@link Ports#check}ed. Returns why it could not be done. */
    public Optional<Verdict> keep(Sandbox sandbox, List<Port> ports) {
        ResourceID id = ResourceID.fromResource(sandbox);
        Optional<Service> own = caches.services.get(id).filter(service -> service.hasOwnerReferenceFor(sandbox.uid()));
        try {
            if (ports.isEmpty()) {
                own.filter(service -> !service.isMarkedForDeletion())
                        .ifPresent(service -> Writes.delete(caches.client, service));
                return Optional.empty();
            }
            // The cache has only those with the label.
            Service present = own.or(() -> caches.fetch(Service.class, id)).orElse(null);
            return write(sandbox, present, serviceOf(sandbox, ports));
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
                throw e;
            }
            String refused = "The Service for the ports was refused: " + Writes.cause(e);
            return Optional.of(
                    Writes.isInvalid(e)
                            ? Reason.INVALID_SPEC.because(
                                    refused + "; change the ports, or give the Sandbox a name that a Service may have")
                            : Reason.SERVICE_REFUSED.because(refused + "; it will be tried again"));
        }
    }

    private Optional<Verdict> write(Sandbox sandbox, @Nullable Service present, Service wanted) {
        if (present == null) {
            caches.services.remember(caches.client.resource(wanted).create());
        } else if (!present.hasOwnerReferenceFor(sandbox.uid()) || present.isMarkedForDeletion()) {
            return Optional.of(Reason.NAME_TAKEN.because("The Service " + sandbox.name()
                    + " exists and is not this Sandbox's; delete that Service, or give the Sandbox another name"));
        } else if (!managedPart(present).equals(managedPart(wanted))) {
            caches.services.remember(Writes.patch(caches.client, present, managedPart(wanted)));
        }
        return Optional.empty();
    }

    private static Map<String, Object> managedPart(Service service) {
        List<ServicePort> ports = service.getSpec().getPorts().stream()
                .map(port -> new ServicePortBuilder(port)
                        .withNodePort(null)
                        .withAppProtocol(null)
                        .build())
                .toList();
        return Map.of(
                "metadata", Map.of("labels", ownLabel(service.getMetadata().getLabels())),
                "spec",
                        Map.of(
                                "ports",
                                ports,
                                "selector",
                                ownLabel(service.getSpec().getSelector())));
    }

    private static Map<String, String> ownLabel(Map<String, String> labels) {
        return Map.of(Names.SANDBOX_LABEL, labels.getOrDefault(Names.SANDBOX_LABEL, ""));
    }

    private static Service serviceOf(Sandbox sandbox, List<Port> ports) {
        Map<String, String> label = Map.of(Names.SANDBOX_LABEL, sandbox.name());
        return new ServiceBuilder()
                .withNewMetadata()
                .withName(sandbox.name())
                .withNamespace(sandbox.getMetadata().getNamespace())
                .withLabels(label)
                .withOwnerReferences(PodPlan.controlledBy(sandbox))
                .endMetadata()
                .withNewSpec()
                .withSelector(label)
                .withPorts(ports.stream().map(Ports::toServicePort).toList())
                .endSpec()
                .build();
    }
}
