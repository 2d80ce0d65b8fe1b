package dev.sandglass.controller.pod;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.volume.ClaimMounts;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a snapshot's template from the source's pod. The Sandbox's spec would not do: it may have been edited since the
 * start, and it lacks the containers that admission has added.
 */
public final class RecordedTemplate {
    /** On a pod restored from memory: its containers as a fresh start needs them, in the JSON of a pod's spec. */
    static final String FRESH_CONTAINERS_ANNOTATION = PodPlan.ANNOTATION_PREFIX + "fresh-containers";

    private static final String TOKEN_VOLUME = "kube-api-access-";
    private static final Pattern IMAGE_ID =
            Pattern.compile("(?:[a-z-]+://)?(?<name>(?<repository>.+@)?sha\\d+:\\p{XDigit}+)");

    /** What the cluster writes about one pod's place and addresses. */
    private static final List<String> PLACEMENT_PREFIXES = List.of(
            "topology.kubernetes.io/",
            "cni.projectcalico.org/podIP",
            "cni.projectcalico.org/containerID",
            "k8s.v1.cni.cncf.io/network-status",
            "k8s.ovn.org/pod-networks");

    private RecordedTemplate() {}

    /** The template, without the pod's node, clock and own claims, and with each image pinned to the one that runs. */
    public static JsonNode of(PodView pod) {
        ObjectMeta metadata = pod.pod().getMetadata();
        PodSpec spec = new PodSpecBuilder(pod.pod().getSpec()).build();
        useFreshContainers(spec, metadata.getAnnotations().get(FRESH_CONTAINERS_ANNOTATION));
        dropWhatAdmissionAdds(spec);
        keepOwnSelector(spec, metadata.getAnnotations().get(PodPlan.SELECTOR_ANNOTATION));
        unbind(spec, pod);
        ClaimMounts.remove(spec, pod);
        containers(spec).forEach(container -> pinImage(container, pod));
        return Specs.write(new PodTemplateSpecBuilder()
                .withNewMetadata()
                .withLabels(own(metadata.getLabels()))
                .withAnnotations(own(metadata.getAnnotations()))
                .endMetadata()
                .withSpec(spec)
                .build());
    }

    public static Network networkOf(PodView pod) {
        if (pod.annotation(Names.NETWORK_ANNOTATION).orElse("").equals("none")) {
            return Network.NONE;
        }
        return pod.pod().getMetadata().getLabels().entrySet().containsAll(PodPlan.INTERNET_LABELS.entrySet())
                ? Network.INTERNET
                : Network.CLUSTER;
    }

    static Stream<Container> containers(PodSpec spec) {
        return Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream());
    }

    private static void useFreshContainers(PodSpec spec, @Nullable String json) {
        Specs.readLeniently(json, PodSpec.class).ifPresent(fresh -> {
            spec.setInitContainers(fresh.getInitContainers());
            spec.setContainers(fresh.getContainers());
        });
    }

    // The API server refuses a new pod that sets some of these itself.
    private static void dropWhatAdmissionAdds(PodSpec spec) {
        spec.setPriority(null);
        spec.setPreemptionPolicy(null);
        spec.setOverhead(Map.of());
        spec.setEphemeralContainers(List.of());
        spec.getVolumes().removeIf(volume -> volume.getName().startsWith(TOKEN_VOLUME));
        containers(spec)
                .map(Container::getVolumeMounts)
                .forEach(mounts -> mounts.removeIf(mount -> mount.getName().startsWith(TOKEN_VOLUME)));
    }

    // The RuntimeClass may select other nodes by the time of a restore, and admission refuses a pod that disagrees.
    private static void keepOwnSelector(PodSpec spec, @Nullable String keys) {
        if (keys != null) {
            spec.getNodeSelector().keySet().retainAll(List.of(keys.split(",", -1)));
        }
    }

    private static void unbind(PodSpec spec, PodView pod) {
        spec.setNodeName(null);
        spec.getNodeSelector().keySet().removeAll(Set.of("kubernetes.io/hostname", Names.NODE_READY_LABEL));
        List<NodeSelectorTerm> terms = NodeTerms.of(spec);
        for (NodeSelectorTerm term : terms) {
            // The only field that a term can match is the node's name.
            term.setMatchFields(List.of());
            CpuNeeds.addedTo(term, pod).forEach(term.getMatchExpressions()::remove);
        }
        // A term with nothing left would match no node.
        if (terms.stream().anyMatch(term -> term.getMatchExpressions().isEmpty())) {
            spec.getAffinity().getNodeAffinity().setRequiredDuringSchedulingIgnoredDuringExecution(null);
        }
    }

    private static void pinImage(Container container, PodView pod) {
        pod.containers()
                .filter(status -> container.getName().equals(status.getName()))
                .map(status -> IMAGE_ID.matcher(Objects.toString(status.getImageID(), "")))
                .filter(Matcher::matches)
                .findFirst()
                .ifPresent(id -> {
                    container.setImage(id.group("name"));
                    if (id.group("repository") == null) {
                        // An imported image has only its ID, which the runtime finds and no registry knows.
                        container.setImagePullPolicy("Never");
                    }
                });
    }

    private static Map<String, String> own(Map<String, String> entries) {
        Map<String, String> kept = new TreeMap<>(entries);
        kept.keySet()
                .removeIf(key -> key.startsWith(PodPlan.ANNOTATION_PREFIX)
                        || TemplateRules.RESERVED_PREFIXES.stream().anyMatch(key::startsWith)
                        || PLACEMENT_PREFIXES.stream().anyMatch(key::startsWith));
        return kept;
    }
}
