package dev.sandglass.node.install;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a node keeps containerd's configuration, and which service runs containerd. Paths are the node's.
 *
 * @param editable the file that the agent changes: the configuration itself, or the template that it is made from
 * @param units the systemd units of which one runs containerd
 */
record Distribution(Path editable, Path socket, List<String> units, Editor editor) {
    private static final Path STANDARD_CONFIG = Path.of("/etc/containerd/config.toml");
    private static final Path K3S_CONFIG = Path.of("/var/lib/rancher/k3s/agent/etc/containerd/config.toml");

    interface Editor {
        String withHandler(String text, Handler handler) throws IOException;
    }

    /**
     * Looks at the node.
     *
     * @param configured the configuration file, where the administrator has named one
     */
    static Distribution detect(Host host, @Nullable Path configured) throws IOException {
        if ((configured == null || configured.equals(K3S_CONFIG)) && Files.exists(host.file(K3S_CONFIG))) {
            JsonNode rendered = settings(host, K3S_CONFIG);
            int version = ConfigText.versionOf(rendered);
            return new Distribution(
                    k3sTemplate(host, version),
                    socket(rendered, "/run/k3s/containerd/containerd.sock"),
                    List.of("k3s", "k3s-agent"),
                    (text, handler) -> ConfigText.templateWithHandler(text, version, handler));
        }
        if (configured != null && !Files.exists(host.file(configured))) {
            throw new IOException("agent.containerdConfig names " + configured + ", which the node does not have");
        }
        Path config = configured == null ? STANDARD_CONFIG : configured;
        return new Distribution(
                config,
                socket(settings(host, config), "/run/containerd/containerd.sock"),
                List.of("containerd"),
                ConfigText::withHandler);
    }

    /** k3s prefers the newer name, so creating that would hide a template that the node has under the older one. */
    private static Path k3sTemplate(Host host, int version) throws IOException {
        Path older = K3S_CONFIG.resolveSibling("config.toml.tmpl");
        Path newer = K3S_CONFIG.resolveSibling("config-v3.toml.tmpl");
        return version >= 3 && (Files.exists(host.file(newer)) || !Files.exists(host.file(older))) ? newer : older;
    }

    private static JsonNode settings(Host host, Path config) throws IOException {
        return ConfigText.parse(FileTree.readIfPresent(host.file(config)).orElse(""));
    }

    private static Path socket(JsonNode settings, String standard) {
        String address = settings.at("/grpc/address").asText();
        return Path.of(address.isEmpty() ? standard : address);
    }
}
