package dev.sandglass.controller.pod;

import dev.sandglass.controller.node.NodeView;
import dev.sandglass.controller.node.Nodes;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pod that restores memory off the nodes where gVisor would refuse it, for a feature that the processor lacks.
 *
 * <p>The pod names the nodes to avoid, and not those that will do, so that an autoscaler can still add one for it.
 */
public final class CpuNeeds {
    /** The features of the guest, which keeps those of its first processor wherever it is restored. */
    private static final String FEATURES_ANNOTATION = PodPlan.ANNOTATION_PREFIX + "cpu-features";

    /** How many requirements at the end of each term of the affinity are for that. Absent if the data binds the pod. */
    private static final String ADDED_ANNOTATION = PodPlan.ANNOTATION_PREFIX + "cpu-requirements";

    private static final String INSTANCE_TYPE = "node.kubernetes.io/instance-type";
    private static final String HOSTNAME = "kubernetes.io/hostname";

    private final List<String> needed;
    private final Nodes nodes;
    private final Map<String, List<String>> missingByProcessor = new HashMap<>();

    private CpuNeeds(String features, Nodes nodes) {
        this.needed = split(features);
        this.nodes = nodes;
    }

    /** What a capture of the pod's memory will need; null if its node has not said. */
    public static @Nullable String ofCapture(PodView pod, Nodes nodes) {
        return pod.annotation(FEATURES_ANNOTATION)
                .or(() -> nodes.get(pod.nodeName()).map(NodeView::cpuFeatures))
                .orElse(null);
    }

    /** Notes the features on a pod that is to be created, and unless it is bound to a node, adds to its affinity. */
    static void apply(Pod pod, String features, boolean isBound, Nodes nodes) {
        ObjectMeta metadata = pod.getMetadata();
        metadata.getAnnotations().put(FEATURES_ANNOTATION, features);
        if (isBound) {
            return;
        }
        List<NodeSelectorRequirement> added = new CpuNeeds(features, nodes).requirements();
        metadata.getAnnotations().put(ADDED_ANNOTATION, Integer.toString(added.size()));
        if (!added.isEmpty()) {
            NodeTerms.edit(pod.getSpec(), term -> term.getMatchExpressions().addAll(added));
        }
    }

    /** The requirements that {@link #apply} has added to that term of the pod. */
    static List<NodeSelectorRequirement> addedTo(NodeSelectorTerm term, PodView pod) {
        int count = pod.annotation(ADDED_ANNOTATION)
                .filter(text -> text.matches("\\d"))
                .map(Integer::parseInt)
                .orElse(0);
        // Admission may have put its own after them.
        List<NodeSelectorRequirement> alike = term.getMatchExpressions().stream()
                .filter(rule -> "NotIn".equals(rule.getOperator())
                        && List.of(INSTANCE_TYPE, HOSTNAME).contains(rule.getKey()))
                .toList();
        return alike.subList(Math.max(0, alike.size() - count), alike.size());
    }

    /** Why a pod that has restored nothing yet must make way for one that knows of the nodes that have joined since. */
    public static Optional<String> misplacement(PodView pod, Nodes nodes) {
        if (!pod.isPending() && !pod.hasFailed()) {
            return Optional.empty();
        }
        return of(pod, nodes).flatMap(needs -> needs.misplacement(pod));
    }

    /** Why the pod avoids some nodes; empty if it avoids none. */
    static Optional<String> avoidance(PodView pod, Nodes nodes) {
        return of(pod, nodes)
                .filter(needs -> !added(pod).isEmpty())
                .map(needs -> "it avoids processors that cannot restore its memory"
                        + nodes.all()
                                .filter(needs::lacks)
                                .findFirst()
                                .map(node -> " (" + needs.describe(node) + ")")
                                .orElse(""));
    }

    private static Optional<CpuNeeds> of(PodView pod, Nodes nodes) {
        return pod.annotation(ADDED_ANNOTATION)
                .flatMap(any -> pod.annotation(FEATURES_ANNOTATION))
                .map(features -> new CpuNeeds(features, nodes));
    }

    // Only if a new pod would differ in just that point, or pods could be replaced without end.
    private Optional<String> misplacement(PodView pod) {
        List<NodeSelectorRequirement> own = added(pod);
        if (pod.nodeName() != null) {
            return nodes.get(pod.nodeName())
                    .filter(node -> lacks(node) && !bar(own, node) && bar(requirements(), node))
                    .map(node -> "The processor cannot restore the snapshot's memory: " + describe(node));
        }
        return nodes.all()
                .filter(node -> suffices(node) && bar(own, node) && !bar(requirements(), node))
                .findFirst()
                .map(node -> "The pod avoids the node " + node.name() + ", which can restore its memory");
    }

    /** By instance type where that tells enough: the list stays short, and Karpenter ignores a pod that names hosts. */
    private List<NodeSelectorRequirement> requirements() {
        List<NodeView> lacking = nodes.all().filter(this::lacks).toList();
        Set<String> types = values(INSTANCE_TYPE, lacking.stream());
        types.removeAll(values(INSTANCE_TYPE, nodes.all().filter(this::suffices)));
        List<NodeSelectorRequirement> rules = new ArrayList<>(notIn(INSTANCE_TYPE, types));
        rules.addAll(notIn(HOSTNAME, values(HOSTNAME, lacking.stream().filter(node -> !bar(rules, node)))));
        return rules;
    }

    private boolean lacks(NodeView node) {
        return !missingOn(node).isEmpty();
    }

    private boolean suffices(NodeView node) {
        return node.cpuFeatures() != null && !lacks(node);
    }

    private List<String> missingOn(NodeView node) {
        return node.cpuFeatures() == null
                ? List.of()
                : missingByProcessor.computeIfAbsent(node.cpuFeatures(), this::missingAmong);
    }

    private List<String> missingAmong(String features) {
        Set<String> offered = Set.copyOf(split(features));
        return needed.stream().filter(name -> !offered.contains(name)).toList();
    }

    private String describe(NodeView node) {
        return node.name() + " lacks " + String.join(", ", missingOn(node));
    }

    private static List<NodeSelectorRequirement> added(PodView pod) {
        return NodeTerms.of(pod.pod().getSpec()).stream()
                .findFirst()
                .map(term -> addedTo(term, pod))
                .orElse(List.of());
    }

    private static boolean bar(List<NodeSelectorRequirement> rules, NodeView node) {
        return rules.stream()
                .anyMatch(rule -> node.labels().containsKey(rule.getKey())
                        && rule.getValues().contains(node.labels().get(rule.getKey())));
    }

    private static List<NodeSelectorRequirement> notIn(String label, Set<String> values) {
        return values.isEmpty() ? List.of() : List.of(new NodeSelectorRequirement(label, "NotIn", List.copyOf(values)));
    }

    private static Set<String> values(String label, Stream<NodeView> of) {
        return of.map(node -> node.labels().get(label))
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static List<String> split(String features) {
        return Stream.of(features.split(",", -1))
                .filter(name -> !name.isEmpty())
                .toList();
    }
}
