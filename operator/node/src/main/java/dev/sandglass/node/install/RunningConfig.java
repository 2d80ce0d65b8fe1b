package dev.sandglass.node.install;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.node.install.config.Handler;
import java.nio.file.Path;

/** The CRI configuration that a running containerd says it has loaded. */
record RunningConfig(JsonNode json) {
    boolean usesSystemdCgroups() {
        return runtime(json.at("/containerd/defaultRuntimeName").asText())
                .at("/options/SystemdCgroup")
                .asBoolean();
    }

    boolean usesSelinux() {
        return json.path("enableSelinux").asBoolean();
    }

    boolean serves(Handler handler) {
        JsonNode runtime = runtime(Names.RUNTIME_HANDLER);
        return handler.matches(runtime.path("runtimeType"), runtime.path("PodAnnotations"), runtime.path("options"));
    }

    /** Whether the node's other containers can still run as they did. */
    boolean keepsTheRuntimesOf(RunningConfig earlier) {
        return usesSystemdCgroups() == earlier.usesSystemdCgroups()
                && earlier.json
                        .at("/containerd/runtimes")
                        .propertyStream()
                        .allMatch(named -> runtime(named.getKey()).isObject());
    }

    Path rootFolder() {
        return Path.of(json.path("containerdRootDir").asText());
    }

    private JsonNode runtime(String name) {
        return json.at("/containerd/runtimes").path(name);
    }
}
