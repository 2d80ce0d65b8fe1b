package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The chart's objects and the nodes. Each is read once, when a check first asks for it. */
final class Installation {
    private static final String COMPONENT =
            "?labelSelector=app.kubernetes.io/name%3Dsandglass,app.kubernetes.io/component%3D";

    private final Cluster cluster;
    private final Map<String, JsonNode> read = new HashMap<>();

    Installation(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Whether the cluster is known to run no part of the chart. An uninstall leaves the CRDs, so they do not count. */
    boolean isAbsent() {
        return ifAllowed(() ->
                        Optional.of(runtimeClass().isEmpty() && controller().isEmpty() && agents().isEmpty()))
                .orElse(false);
    }

    Optional<JsonNode> runtimeClass() {
        return find("/apis/node.k8s.io/v1/runtimeclasses/" + Names.RUNTIME_CLASS);
    }

    Optional<JsonNode> controller() {
        return list("/apis/apps/v1/deployments" + COMPONENT + "controller").stream()
                .findFirst();
    }

    Optional<JsonNode> agents() {
        return list("/apis/apps/v1/daemonsets" + COMPONENT + "agent").stream().findFirst();
    }

    List<JsonNode> pods(String component) {
        return list("/api/v1/pods" + COMPONENT + component);
    }

    List<Node> nodes() {
        return list("/api/v1/nodes").stream().map(Node::new).toList();
    }

    List<JsonNode> list(String path) {
        return read.computeIfAbsent(path, cluster::read)
                .path("items")
                .valueStream()
                .toList();
    }

    Optional<JsonNode> find(String path) {
        try {
            return Optional.of(read.computeIfAbsent(path, cluster::read));
        } catch (SandglassException e) {
            if (ClientReason.NOT_FOUND.matches(e) || ClientReason.NOT_INSTALLED.matches(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** For a detail that a check can do without. */
    static <T> Optional<T> ifAllowed(Supplier<Optional<T>> reading) {
        try {
            return reading.get();
        } catch (SandglassException e) {
            if (ClientReason.FORBIDDEN.matches(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
