package dev.sandglass.controller.pod;

import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.InvalidClockException;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.PodSource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import java.time.Instant;
import java.util.Map;

/**
 * A checked plan for a sandbox's pod.
 *
 * @param revision differs between two blueprints if their users asked for different pods or clocks
 */
public record Blueprint(PodTemplateSpec template, RuntimeRequest request, String revision) {
    /** Outside the prefix of the runtime's annotations, where the node refuses what it does not know. */
    public static final String REVISION_ANNOTATION = "controller.sandglass.dev/revision";

    /**
     * Checks a spec again, since the CRD may be older or newer than this code.
     *
     * @throws InvalidClockException if its clock is refused
     * @throws InvalidSpecException if anything else is
     */
    public static Blueprint of(PodSource source, Instant now) {
        ClockSpec clock = source.clock();
        RuntimeRequest request = new RuntimeRequest(
                clock == null ? null : clock.parse(now).orElse(null), source.network() == Network.NONE);
        TemplateRules.check(source);
        PodTemplateSpec template = source.podTemplate();
        return new Blueprint(template == null ? ofImage(source) : template, request, Revisions.of(source, request));
    }

    /** The pod, in its owner's namespace. */
    public Pod toPod(String name, Map<String, String> labels, HasMetadata owner) {
        PodSpec spec = template.getSpec();
        return new PodBuilder()
                .withNewMetadataLike(template.getMetadata())
                .withName(name)
                .withNamespace(owner.getMetadata().getNamespace())
                .addToLabels(labels)
                .addToAnnotations(request.toAnnotations())
                .addToAnnotations(REVISION_ANNOTATION, revision)
                .withOwnerReferences(new OwnerReferenceBuilder()
                        .withApiVersion(owner.getApiVersion())
                        .withKind(owner.getKind())
                        .withName(owner.getMetadata().getName())
                        .withUid(owner.getMetadata().getUid())
                        .withController(true)
                        .withBlockOwnerDeletion(true)
                        .build())
                .endMetadata()
                .withNewSpecLike(spec)
                .withRuntimeClassName(Names.RUNTIME_CLASS)
                .withAutomountServiceAccountToken(Boolean.TRUE.equals(spec.getAutomountServiceAccountToken()))
                .withEnableServiceLinks(Boolean.TRUE.equals(spec.getEnableServiceLinks()))
                .endSpec()
                .build();
    }

    private static PodTemplateSpec ofImage(PodSource source) {
        return new PodTemplateSpecBuilder()
                .withNewSpec()
                .withRestartPolicy("Never")
                // A shell as PID 1 ignores TERM, and for any grace period above 0 the kubelet waits at least 2 s.
                .withTerminationGracePeriodSeconds(0L)
                .withNodeSelector(source.nodeSelector())
                .withTolerations(source.tolerations())
                .addNewContainer()
                .withName("main")
                .withImage(source.image())
                .withCommand(source.command())
                .withEnv(source.env())
                .withResources(source.resources())
                .withStdin(true)
                .endContainer()
                .endSpec()
                .build();
    }
}
