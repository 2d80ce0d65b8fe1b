package dev.sandglass.controller.pod;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The terms of a pod's required node affinity. A node must match one, so what holds for all nodes goes into each. */
final class NodeTerms {
    private NodeTerms() {}

    static List<NodeSelectorTerm> of(PodSpec spec) {
        return Optional.ofNullable(spec.getAffinity())
                .map(Affinity::getNodeAffinity)
                .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
                .map(NodeSelector::getNodeSelectorTerms)
                .orElse(List.of());
    }

    /** Changes each term, or a new one if there is none. */
    static void edit(PodSpec spec, Consumer<NodeSelectorTerm> change) {
        spec.setAffinity(new AffinityBuilder(spec.getAffinity())
                .editOrNewNodeAffinity()
                .editOrNewRequiredDuringSchedulingIgnoredDuringExecution()
                .endRequiredDuringSchedulingIgnoredDuringExecution()
                .endNodeAffinity()
                .build());
        List<NodeSelectorTerm> terms = of(spec);
        if (terms.isEmpty()) {
            terms.add(new NodeSelectorTerm());
        }
        terms.forEach(change);
    }
}
