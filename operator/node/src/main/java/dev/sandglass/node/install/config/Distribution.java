package dev.sandglass.node.install.config;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a family of clusters keeps containerd's configuration, and how it restarts containerd. Paths are the node's.
 *
 * @param socket the end of the path at which its containerd listens
 * @param config containerd's file; a relative path starts at containerd's root folder
 * @param template what that file is rendered from at each start
 * @param units the systemd units of which one runs containerd
 * @param serverUnits as {@code units}, but these take the node's API server along when they restart
 */
public record Distribution(
        Path socket,
        Path config,
        @Nullable Template template,
        @Nullable WatchedFolder watched,
        List<String> units,
        List<String> serverUnits) {

    /**
     * A template beside containerd's file.
     *
     * @param name its name; {@code nameForVersion3} takes precedence where the file has that version
     * @param base what stands for the built-in template
     */
    record Template(String name, String nameForVersion3, String base) {}

    /**
     * A folder of drop-ins, after whose change the distribution restarts containerd by itself.
     *
     * @param merged where its older releases gather the drop-ins, for containerd 1.x to import
     */
    record WatchedFolder(Path path, Path merged) {}

    /** RKE2 and k3d are built from k3s. The root folder moves with {@code --data-dir}, and the file with it. */
    private static final Distribution K3S = new Distribution(
            Path.of("k3s/containerd/containerd.sock"),
            Path.of("../etc/containerd/config.toml"),
            new Template("config.toml.tmpl", "config-v3.toml.tmpl", "{{ template \"base\" . }}\n"),
            null,
            List.of("k3s-agent", "rke2-agent"),
            List.of("k3s", "rke2-server"));

    private static final Distribution K0S = new Distribution(
            Path.of("k0s/containerd.sock"),
            Path.of("/etc/k0s/containerd.toml"),
            null,
            new WatchedFolder(Path.of("/etc/k0s/containerd.d"), Path.of("/run/k0s/containerd-cri.toml")),
            List.of("k0sworker"),
            List.of("k0scontroller"));

    private static final Distribution MICROK8S = new Distribution(
            Path.of("microk8s/common/run/containerd.sock"),
            Path.of("/var/snap/microk8s/current/args/containerd.toml"),
            new Template("containerd-template.toml", "containerd-template.toml", ""),
            null,
            List.of("snap.microk8s.daemon-containerd"),
            List.of());

    /** kubeadm, kind, AKS, EKS, GKE and whatever else runs containerd as its makers ship it. */
    private static final Distribution STANDARD = new Distribution(
            Path.of("containerd.sock"),
            Path.of("/etc/containerd/config.toml"),
            null,
            null,
            List.of("containerd"),
            List.of());

    public static Distribution listeningAt(Path socket) {
        return Stream.of(K3S, K0S, MICROK8S)
                .filter(distribution -> socket.endsWith(distribution.socket))
                .findFirst()
                .orElse(STANDARD);
    }

    public List<String> allUnits() {
        return Stream.concat(serverUnits.stream(), units.stream()).toList();
    }
}
