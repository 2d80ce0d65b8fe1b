package dev.sandglass.controller.pod;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import java.util.List;

/**
 * What explains a pod that does not start, beyond its own status.
 *
 * @param warnings the kubelet's Events about the pod
 * @param nodes all nodes, if the pod has none yet
 */
public record Surroundings(List<Event> warnings, List<Node> nodes) {
    public static final Surroundings NONE = new Surroundings(List.of(), List.of());
    public static final String SANDBOX_FAILED = "FailedCreatePodSandBox";
    public static final String MOUNT_FAILED = "FailedMount";
}
