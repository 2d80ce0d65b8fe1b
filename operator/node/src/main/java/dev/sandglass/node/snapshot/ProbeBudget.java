package dev.sandglass.node.snapshot;

import dev.sandglass.api.node.NetworkProbes;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.snapshot.data.CaptureGuard;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Probe;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** How long a pod can stand still before the kubelet may kill one of its containers for a probe over the network. */
record ProbeBudget(String container, Duration length) {
    private static final Duration TO_RESUME = Duration.ofSeconds(2);

    static Optional<ProbeBudget> of(Pod pod) {
        return Stream.concat(pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
                .filter(container -> NetworkProbes.usesNetwork(container.getLivenessProbe()))
                .map(container -> new ProbeBudget(
                        container.getName(),
                        untilKill(container.getLivenessProbe()).minus(TO_RESUME)))
                .min(Comparator.comparing(ProbeBudget::length));
    }

    // The first failure may come at once. The API server has filled in the defaults.
    private static Duration untilKill(Probe probe) {
        return Duration.ofSeconds(
                (probe.getFailureThreshold() - 1L) * probe.getPeriodSeconds() + probe.getTimeoutSeconds());
    }

    ProbeBudget minus(Duration reserve) {
        return new ProbeBudget(container, length.minus(reserve));
    }

    /** Starts the count. */
    CaptureGuard watch() {
        Deadline deadline = Deadline.after(length);
        return () -> {
            if (deadline.hasPassed()) {
                throw new IOException("the capture was given up before the livenessProbe of the container " + container
                        + " could have it killed; raise that probe's failureThreshold, or make it an exec probe");
            }
        };
    }
}
