package dev.sandglass.controller.volume;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.ClaimTemplate;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Creates a Sandbox's PersistentVolumeClaims before each of its pods. They go with their owner, so nothing watches them. */
public record Claims(Caches caches) {

    /** Returns why the pod must wait. */
    public Optional<Verdict> provide(Sandbox sandbox, List<ClaimTemplate> templates) {
        return templates.stream()
                .flatMap(template -> provide(sandbox, claimOf(sandbox, template)).stream())
                .findFirst();
    }

    private Optional<Verdict> provide(Sandbox sandbox, PersistentVolumeClaim wanted) {
        String subject = "The PersistentVolumeClaim " + wanted.getMetadata().getName();
        try {
            PersistentVolumeClaim claim = caches.fetch(PersistentVolumeClaim.class, ResourceID.fromResource(wanted))
                    .orElseGet(() -> caches.client.resource(wanted).create());
            if (claim.isMarkedForDeletion()) {
                return Optional.of(Reason.VOLUME_ERROR.because(
                        subject + " is being deleted; the Sandbox gets a new one once it has gone"));
            }
            return claim.hasOwnerReferenceFor(sandbox.uid())
                    ? Optional.empty()
                    : Optional.of(
                            Reason.NAME_TAKEN.because(
                                    subject
                                            + " exists and is not this Sandbox's; to use it, mount it in a podTemplate. Or give the Sandbox another name"));
        } catch (KubernetesClientException e) {
            String refused = subject + " was refused: " + Writes.cause(e);
            return Optional.of(
                    Writes.isInvalid(e)
                            ? Reason.INVALID_SPEC.because(refused + "; create the Sandbox again with that corrected")
                            : Reason.VOLUME_ERROR.because(refused + "; it will be tried again"));
        }
    }

    private static PersistentVolumeClaim claimOf(Sandbox sandbox, ClaimTemplate template) {
        PersistentVolumeClaim claim = new PersistentVolumeClaimBuilder()
                .withNewMetadata()
                .withName(ClaimMounts.claimName(template, sandbox.name()))
                .withNamespace(sandbox.getMetadata().getNamespace())
                .addToLabels(Objects.requireNonNullElse(template.metadata().labels(), Map.of()))
                .addToLabels(Names.SANDBOX_LABEL, sandbox.name())
                .addToAnnotations(Objects.requireNonNullElse(template.metadata().annotations(), Map.of()))
                .withOwnerReferences(PodPlan.controlledBy(sandbox))
                .endMetadata()
                .withNewSpecLike(template.spec())
                .endSpec()
                .build();
        if (claim.getSpec().getAccessModes().isEmpty()) {
            claim.getSpec().setAccessModes(List.of("ReadWriteOnce"));
        }
        return claim;
    }
}
