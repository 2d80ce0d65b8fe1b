package dev.sandglass.node.install;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;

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
        JsonNode annotations = runtime.path("PodAnnotations");
        return runtime.path("runtimeType").asText().equals(Handler.SHIM)
                && annotations.size() == 1
                && annotations.path(0).asText().equals(Handler.POD_ANNOTATIONS)
                && runtime.at("/options/BinaryName")
                        .asText()
                        .equals(handler.launcher().toString())
                && runtime.at("/options/SystemdCgroup").asBoolean() == handler.systemdCgroup();
    }

    private JsonNode runtime(String name) {
        return json.at("/containerd/runtimes").path(name);
    }
}
