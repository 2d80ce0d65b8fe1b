package dev.sandglass.client.internal.guest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sandbox's present pod, whose name is another if the sandbox is a lease. */
record GuestPod(Cluster cluster, Resource sandbox) {
    private static final String DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";

    String name() {
        return sandbox.text("/status/podName");
    }

    /** The URL of a subresource for one container, to which more of a query can be added. */
    String url(String subresource, @Nullable String container) {
        String only = sandbox.text("/status/container");
        boolean isKnown = !only.isEmpty() && (container == null || container.equals(only));
        return cluster.server() + path() + "/" + subresource + "?container="
                + URLEncoder.encode(isKnown ? only : choose(cluster.read(path()), container), StandardCharsets.UTF_8);
    }

    /** Whether the container runs, or has run. */
    boolean hasStarted(@Nullable String container) {
        if (name().isEmpty()) {
            return false;
        }
        JsonNode pod;
        try {
            pod = cluster.read(path());
        } catch (SandglassException e) {
            // The pod is being replaced.
            if (ClientReason.NOT_FOUND.matches(e)) {
                return false;
            }
            throw e;
        }
        String chosen = choose(pod, container);
        return Stream.of("/status/containerStatuses", "/status/initContainerStatuses")
                .flatMap(group -> pod.at(group).valueStream())
                .anyMatch(status -> status.path("name").asText().equals(chosen) && status.hasNonNull("containerID"));
    }

    private String path() {
        return "/api/v1/namespaces/" + cluster.namespace() + "/pods/" + name();
    }

    /** Chooses as kubectl does. */
    private String choose(JsonNode pod, @Nullable String asked) {
        List<String> names = new ArrayList<>();
        for (String group : List.of("/spec/containers", "/spec/initContainers")) {
            pod.at(group).forEach(container -> names.add(container.path("name").asText()));
        }
        if (asked != null && !names.contains(asked)) {
            throw ClientReason.NOT_FOUND.because(
                    sandbox + " has no container \"" + asked + "\"; choose from " + String.join(", ", names));
        }
        String preferred =
                pod.at("/metadata/annotations").path(DEFAULT_CONTAINER).asText();
        return asked != null ? asked : names.contains(preferred) ? preferred : names.get(0);
    }
}
