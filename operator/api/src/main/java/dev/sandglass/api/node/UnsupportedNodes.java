package dev.sandglass.api.node;

import java.util.Optional;

/** The systems on which no setting makes Sandglass work, by what a Node's status says of them. */
public final class UnsupportedNodes {
    private UnsupportedNodes() {}

    /**
     * Why such a node is not supported; empty if it may be.
     *
     * @param runtime as in {@code containerd://2.1.4}
     */
    public static Optional<String> cause(String osImage, String runtime) {
        if (osImage.startsWith("Talos")) {
            return Optional.of("Talos takes containerd's configuration only from its own API, and has no systemd");
        }
        if (osImage.startsWith("Bottlerocket")) {
            return Optional.of("Bottlerocket writes containerd's configuration itself, and enforces SELinux");
        }
        if (!runtime.isEmpty() && !runtime.startsWith("containerd://")) {
            return Optional.of("the kubelet uses " + runtime + ", and Sandglass needs containerd");
        }
        if (runtime.matches("containerd://v?1\\.[0-6]\\..*")) {
            return Optional.of("the kubelet uses " + runtime + ", and Sandglass needs containerd 1.7 or later");
        }
        return Optional.empty();
    }
}
