package dev.sandglass.api.node;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Probe;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The probes that a paused guest fails. Controller and agent must agree on them. */
public final class NetworkProbes {
    private NetworkProbes() {}

    /** The probe for which the kubelet would kill a container of the paused pod, since nothing would answer it. */
    public static Optional<String> thatForbidsPause(Pod pod) {
        PodSpec spec = pod.getSpec();
        for (Container container : Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream())
                .toList()) {
            if (usesNetwork(container.getLivenessProbe())) {
                return Optional.of("livenessProbe of container " + container.getName());
            }
            if (usesNetwork(container.getStartupProbe()) && !hasStarted(pod, container)) {
                return Optional.of("startupProbe of container " + container.getName());
            }
        }
        return Optional.empty();
    }

    /** The node refuses an exec while paused, which the kubelet counts as an error of its own and not as a failure. */
    public static boolean usesNetwork(@Nullable Probe probe) {
        return probe != null && probe.getExec() == null;
    }

    private static boolean hasStarted(Pod pod, Container container) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> Stream.concat(
                        status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream()))
                .anyMatch(status ->
                        container.getName().equals(status.getName()) && Boolean.TRUE.equals(status.getStarted()));
    }
}
