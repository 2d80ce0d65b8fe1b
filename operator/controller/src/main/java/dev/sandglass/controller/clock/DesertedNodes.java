package dev.sandglass.controller.clock;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Finds the nodes whose entry in a clock's status outlives their followers. That happens when the pods are deleted while the
 * node or its agent is down, and it would hold up the clock for good.
 */
public final class DesertedNodes {
    /** How long a clock must have stood waiting before its pods are listed, and how often. */
    static final Duration INTERVAL = Duration.ofSeconds(5);

    private final KubernetesClient client;
    private final Map<String, Instant> lastLookByUid = new ConcurrentHashMap<>();

    public DesertedNodes(KubernetesClient client) {
        this.client = client;
    }

    static boolean mayHoldUp(SandboxClock clock) {
        SharedClockStatus status = clock.readStatus();
        ClockOrder order = status.order();
        return order != null
                && status.nodes().values().stream()
                        .anyMatch(node ->
                                clock.isMarkedForDeletion() || order.takesSteps() || node.order() != order.number());
    }

    /** Empty too if it is no time to look. */
    Set<String> of(SandboxClock clock, Instant now) {
        lastLookByUid.values().removeIf(look -> !look.plus(INTERVAL).isAfter(now));
        Instant written = Lifetimes.instant(clock.readStatus().writtenAt());
        if (!mayHoldUp(clock)
                || !Lifetimes.isOver(Lifetimes.after(written, INTERVAL), now)
                || lastLookByUid.putIfAbsent(clock.uid(), now) != null) {
            return Set.of();
        }
        return clock.readStatus().nodes().keySet().stream()
                .filter(node -> !hasFollowerOn(node, clock))
                .collect(Collectors.toSet());
    }

    private boolean hasFollowerOn(String node, SandboxClock clock) {
        return ServerLists.get(
                        client,
                        Writes.pathOf(Pod.class, clock.getMetadata().getNamespace()),
                        Map.of("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName=" + node),
                        new TypeReference<PodList>() {})
                .getItems()
                .stream()
                .flatMap(pod -> new PodView(pod).annotation(Names.CLOCK_FOLLOW_ANNOTATION).stream())
                .anyMatch(name -> name.strip().equalsIgnoreCase(clock.name()));
    }
}
