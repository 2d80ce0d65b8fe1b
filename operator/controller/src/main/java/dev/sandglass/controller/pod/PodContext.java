package dev.sandglass.controller.pod;

import dev.sandglass.controller.node.Nodes;
import io.fabric8.kubernetes.api.model.Event;
import java.util.List;

/**
 * What explains a pod that does not start, beyond its own status.
 *
 * @param warnings the kubelet's Events about the pod
 */
public record PodContext(List<Event> warnings, Nodes nodes) {
    public static final PodContext NONE = new PodContext(List.of(), Nodes.NONE);
    public static final String SANDBOX_FAILED = "FailedCreatePodSandBox";
    public static final String MOUNT_FAILED = "FailedMount";
}
