package dev.sandglass.node.install;

import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A containerd that systemd runs, by itself or as a part of k3s. */
final class SystemdContainerd implements Containerd {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final Host host;
    // Remembered, because a unit that failed on a new configuration is no longer active when the old one is put back.
    private @Nullable String unit;

    SystemdContainerd(Host host) {
        this.host = host;
    }

    @Override
    public RunningConfig runningConfig(Distribution distribution) throws IOException {
        try {
            return new RunningConfig(Json.tree(CriStatus.config(host.file(distribution.socket()))));
        } catch (IOException e) {
            throw new IOException("containerd does not answer at " + distribution.socket() + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void restart(Distribution distribution) throws IOException {
        if (unit == null) {
            unit = activeUnit(distribution.units());
        }
        host.run(TIMEOUT, List.of("systemctl", "restart", unit));
    }

    private String activeUnit(List<String> units) throws IOException {
        for (String candidate : units) {
            try (Host.Running query = host.start(List.of("systemctl", "is-active", "--quiet", candidate))) {
                if (query.succeeds(TIMEOUT)) {
                    return candidate;
                }
            }
        }
        throw new IOException("the node has no active systemd unit " + String.join(" or ", units));
    }
}
