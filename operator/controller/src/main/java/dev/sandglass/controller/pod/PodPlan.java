package dev.sandglass.controller.pod;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.PodSource;
import dev.sandglass.controller.node.Nodes;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A checked plan for a sandbox's pod.
 *
 * @param revision differs between two plans if their users asked for different pods or clocks
 * @param templateRevision differs if what was saved of one cannot go on as the other
 */
public record PodPlan(PodSource source, RuntimeRequest request, String revision, String templateRevision) {
    /** Outside the prefix of the runtime's annotations, where the node refuses what it does not know. */
    public static final String ANNOTATION_PREFIX = "controller.sandglass.dev/";

    public static final Map<String, String> INTERNET_LABELS = Map.of(Names.NETWORK_LABEL, "internet");

    static final String REVISION_ANNOTATION = ANNOTATION_PREFIX + "revision";
    static final String TEMPLATE_REVISION_ANNOTATION = ANNOTATION_PREFIX + "template-revision";

    /** The guest's date at the capture. A lease, and a pod that outlives its snapshot, have no other source of it. */
    static final String CAPTURE_TIME_ANNOTATION = ANNOTATION_PREFIX + "guest-time-at-capture";

    /** The keys of the pod's own node selector, with commas between them. Admission adds those of the RuntimeClass. */
    static final String SELECTOR_ANNOTATION = ANNOTATION_PREFIX + "node-selector";

    /**
     * Checks a spec again, since the CRD may be older or newer than this code.
     *
     * @throws InvalidValueException if its clock is refused
     * @throws InvalidSpecException if anything else is
     */
    public static PodPlan of(PodSource source, Instant now) {
        ClockSpec clock = source.clock();
        RuntimeRequest request = new RuntimeRequest(
                clock == null ? ClockRequest.NONE : clock.check(now), source.network() == Network.NONE);
        TemplateRules.check(source);
        return new PodPlan(source, request, Revisions.of(source, request), Revisions.ofTemplate(source));
    }

    /** The revision that it would have with another offset, start and pause. */
    public String revisionWith(@Nullable ClockOptions options) {
        return Revisions.of(source, new RuntimeRequest(request.clock().with(options), request.loopbackOnly()));
    }

    /** The pod of a source that is no snapshot, in its owner's namespace. */
    public Pod toPod(String name, Map<String, String> labels, HasMetadata owner) {
        PodTemplateSpec template = source.podTemplate();
        return build(template == null ? ofImage(source) : template, request, source.network(), name, labels, owner);
    }

    /**
     * The pod that restores a Ready snapshot: the source's, or a save of a pod with this {@link #templateRevision}.
     *
     * @throws InvalidSpecException if the snapshot cannot be restored with this source's fields
     */
    public Pod toRestoredPod(
            SandboxSnapshot snapshot, Nodes nodes, String name, Map<String, String> labels, HasMetadata owner) {
        Network network = source.copies() && source.network() == null
                ? snapshot.readStatus().network()
                : source.network();
        RuntimeRequest restore =
                new RuntimeRequest(request.clock(), network == Network.NONE, snapshot.name(), snapshot.uid());
        Pod pod = build(RestoredTemplate.of(snapshot, source), restore, network, name, labels, owner);
        SnapshotStatus status = snapshot.readStatus();
        if (status.guestTime() != null) {
            pod.getMetadata().getAnnotations().put(CAPTURE_TIME_ANNOTATION, status.guestTime());
        }
        if (status.cpuFeatures() != null) {
            CpuNeeds.apply(pod, status.cpuFeatures(), Captured.ON_NODE.equals(status.storage()), nodes);
        }
        return pod;
    }

    private Pod build(
            PodTemplateSpec template,
            RuntimeRequest asked,
            @Nullable Network network,
            String name,
            Map<String, String> labels,
            HasMetadata owner) {
        PodSpec spec = template.getSpec();
        Map<String, String> selector = Objects.requireNonNullElse(spec.getNodeSelector(), Map.of());
        return new PodBuilder()
                .withNewMetadataLike(template.getMetadata())
                .withName(name)
                .withNamespace(owner.getMetadata().getNamespace())
                .addToLabels(labels)
                .addToLabels(network == Network.INTERNET ? INTERNET_LABELS : Map.of())
                .addToAnnotations(asked.toAnnotations())
                .addToAnnotations(REVISION_ANNOTATION, revision)
                .addToAnnotations(TEMPLATE_REVISION_ANNOTATION, templateRevision)
                .addToAnnotations(SELECTOR_ANNOTATION, String.join(",", selector.keySet()))
                .withOwnerReferences(controlledBy(owner))
                .endMetadata()
                .withNewSpecLike(spec)
                .withRuntimeClassName(Names.RUNTIME_CLASS)
                .withAutomountServiceAccountToken(Boolean.TRUE.equals(spec.getAutomountServiceAccountToken()))
                .withEnableServiceLinks(Boolean.TRUE.equals(spec.getEnableServiceLinks()))
                .endSpec()
                .build();
    }

    public static OwnerReference controlledBy(HasMetadata owner) {
        return new OwnerReferenceBuilder()
                .withApiVersion(owner.getApiVersion())
                .withKind(owner.getKind())
                .withName(owner.getMetadata().getName())
                .withUid(owner.getMetadata().getUid())
                .withController(true)
                .withBlockOwnerDeletion(true)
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
