package dev.sandglass.node.snapshot.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.sandbox.BundleConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A container's {@code config.json}. */
final class ContainerConfig {
    // Under /dev, where a mount leaves no trace in the root filesystem. gate.c has the same path.
    private static final String GATE = "/dev/.sandglass-restore";
    private static final Pattern TMP = Pattern.compile("/*(\\./+)*tmp(/+\\.?)*");

    private final Host host;
    private final Path bundle;
    private final BundleConfig config;

    ContainerConfig(Host host, GuestContainer container) throws IOException {
        this.host = host;
        this.bundle = container.bundle();
        this.config = BundleConfig.read(host, bundle);
    }

    /** Where the agent sees the image. */
    Path rootfs() throws IOException {
        return host.file(bundle.resolve(config.spec().at("/root/path").asText("rootfs")));
    }

    /** Whether {@code /tmp} is a volume, as opposed to the image's folder or the tmpfs that gVisor puts there. */
    boolean mountsTmp() {
        return config.spec()
                .path("mounts")
                .valueStream()
                .anyMatch(
                        mount -> TMP.matcher(mount.path("destination").asText()).matches());
    }

    boolean hasGate() {
        return config.spec().at("/process/args/0").asText().equals(GATE);
    }

    /** Puts the guest's helper before the container's command, unless it is there already. */
    void addGate(Path helper) throws IOException {
        JsonNode process = config.spec().path("process");
        if (!(process.path("args") instanceof ArrayNode args) || args.isEmpty()) {
            throw new IOException("the config.json in " + bundle + " has no command");
        }
        if (hasGate()) {
            return;
        }
        args.insert(0, GATE).insert(1, "gate").insert(2, process.path("cwd").asText("/"));
        config.spec()
                .withArrayProperty("mounts")
                .addObject()
                .put("destination", GATE)
                .put("type", "bind")
                .put("source", helper.toString())
                .putArray("options")
                .add("bind")
                .add("ro");
        config.write();
    }
}
