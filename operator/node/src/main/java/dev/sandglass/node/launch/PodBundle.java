package dev.sandglass.node.launch;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.watch.PodId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * What containerd says of a pod in its sandbox's {@code config.json}.
 *
 * @param networkNamespace the node's path of the namespace that the CNI plugin has set up
 */
record PodBundle(PodId pod, Map<String, String> annotations, Path networkNamespace, String hostName) {
    private static final String CRI = "io.kubernetes.cri.";

    static PodBundle of(JsonNode spec) throws IOException {
        Map<String, String> annotations = new HashMap<>();
        spec.path("annotations").forEachEntry((key, value) -> annotations.put(key, value.asText()));
        PodId pod = new PodId(
                required(annotations, "sandbox-namespace"),
                required(annotations, "sandbox-name"),
                required(annotations, "sandbox-uid"));

        Map<String, String> namespaces = new HashMap<>();
        spec.at("/linux/namespaces")
                .forEach(entry -> namespaces.put(
                        entry.path("type").asText(), entry.path("path").asText()));
        String network = namespaces.getOrDefault("network", "");
        if (network.isEmpty() || !namespaces.containsKey("pid") || !namespaces.containsKey("ipc")) {
            throw new IOException(
                    "a sandbox cannot share the node's namespaces; remove hostNetwork, hostPID and hostIPC");
        }
        return new PodBundle(
                pod, annotations, Path.of(network), spec.path("hostname").asText());
    }

    private static String required(Map<String, String> annotations, String name) throws IOException {
        String value = annotations.get(CRI + name);
        if (value == null) {
            throw new IOException(
                    "containerd did not pass " + CRI + name + "; Sandglass needs containerd 1.7 or later");
        }
        return value;
    }
}
