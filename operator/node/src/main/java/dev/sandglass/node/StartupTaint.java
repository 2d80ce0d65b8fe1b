package dev.sandglass.node;

import dev.sandglass.api.node.Names;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Keeps pods off a node that the RuntimeClass selects by the user's labels, for as long as it takes no sandboxes.
 *
 * @param sandboxNodes those labels; none if it selects by the agent's own
 */
record StartupTaint(Map<String, String> sandboxNodes) {
    private static final String EFFECT = "NoSchedule";

    /** The taints that the node should have. */
    List<Taint> taintsFor(Node node, boolean refuses) {
        List<Taint> taints = new ArrayList<>(node.getSpec().getTaints());
        if (!refuses) {
            taints.removeIf(StartupTaint::isOwn);
        } else if (isSelected(node) && taints.stream().noneMatch(StartupTaint::isOwn)) {
            taints.add(new Taint(EFFECT, Names.STARTUP_TAINT, null, null));
        }
        return taints;
    }

    private boolean isSelected(Node node) {
        return !sandboxNodes.isEmpty()
                && node.getMetadata().getLabels().entrySet().containsAll(sandboxNodes.entrySet());
    }

    private static boolean isOwn(Taint taint) {
        return Names.STARTUP_TAINT.equals(taint.getKey()) && EFFECT.equals(taint.getEffect());
    }
}
