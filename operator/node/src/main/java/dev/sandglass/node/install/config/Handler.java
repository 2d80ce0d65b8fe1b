package dev.sandglass.node.install.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.sandglass.api.node.Names;
import java.nio.file.Path;
import java.util.List;

/**
 * The runtime handler that containerd needs.
 *
 * @param systemdCgroup as in the node's default runtime, because the kubelet names cgroups in one way for all
 */
public record Handler(Path launcher, boolean systemdCgroup) {
    /** The name of the CRI plugin in the first three versions of the file. Later ones keep the third. */
    static final List<String> PLUGINS = List.of("cri", "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.runtime");

    private static final String SHIM = "io.containerd.runc.v2";
    private static final String POD_ANNOTATIONS = Names.PREFIX + "*";
    private static final String STATE_FOLDER = "/run/containerd/sandglass";

    String tables(String plugin) {
        String table = runtimes(plugin) + "." + Names.RUNTIME_HANDLER;
        return """
                [%s]
                  runtime_type = "%s"
                  pod_annotations = ["%s"]
                [%s.options]
                  BinaryName = %s
                  Root = "%s"
                  SystemdCgroup = %s
                """.formatted(
                        table,
                        SHIM,
                        POD_ANNOTATIONS,
                        table,
                        TextNode.valueOf(launcher.toString()),
                        STATE_FOLDER,
                        systemdCgroup);
    }

    /** In containerd 1.x, a file that names any runtime replaces the built-in list, default runtime and all. */
    static String runcForContainerd1(String plugin) {
        return "[%s.runc]\n  runtime_type = \"%s\"\n".formatted(runtimes(plugin), SHIM);
    }

    private static String runtimes(String plugin) {
        return "plugins.\"" + plugin + "\".containerd.runtimes";
    }

    /** Whether a runtime with these settings is this handler. A file and the CRI's status name them differently. */
    public boolean matches(JsonNode type, JsonNode annotations, JsonNode options) {
        return type.asText().equals(SHIM)
                && annotations.size() == 1
                && annotations.path(0).asText().equals(POD_ANNOTATIONS)
                && options.path("BinaryName").asText().equals(launcher.toString())
                && options.path("SystemdCgroup").asBoolean() == systemdCgroup;
    }
}
