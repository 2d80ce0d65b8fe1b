package dev.sandglass.node.launch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.sandbox.BundleConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Adds to a sandbox's {@code config.json} what gVisor's own shim would, before runsc reads it. */
final class SandboxConfig {
    private static final String SHM_HINT = "dev.gvisor.spec.mount.shm.";
    private static final long MAX_BYTES = 1 << 20;
    private static final long SHM_BYTES = 64 << 20; // as containerd gives any pod
    private static final Path ONLY_IN_CGROUP_V2 = Path.of("/sys/fs/cgroup/cgroup.controllers");

    private final Host host;
    private final BundleConfig config;

    private SandboxConfig(Host host, BundleConfig config) {
        this.host = host;
        this.config = config;
    }

    static SandboxConfig read(Host host, Path bundle) throws IOException {
        if (Files.size(BundleConfig.fileIn(host, bundle)) > MAX_BYTES) {
            throw new IOException("the sandbox's config.json is larger than 1 MiB");
        }
        return new SandboxConfig(host, BundleConfig.read(host, bundle));
    }

    PodBundle pod() throws IOException {
        return PodBundle.of(config.spec());
    }

    /**
     * runsc takes the guest's memory size and processors from its own cgroup, and looks on to the pod's only under cgroup
     * v2. Under v1 it therefore joins the pod's.
     */
    void revealPodLimits() throws IOException {
        Path pods = Path.of(config.spec().at("/linux/cgroupsPath").asText()).getParent();
        if (pods != null && pods.isAbsolute() && !Files.exists(host.file(ONLY_IN_CGROUP_V2))) {
            annotations().put("dev.gvisor.spec.cgroup-parent", pods.toString());
        }
    }

    /** Makes the containers' /dev/shm one tmpfs in the guest. */
    void moveShmIntoGuest() throws IOException {
        ArrayNode mounts = config.spec().withArrayProperty("mounts");
        JsonNode shm = mounts.valueStream()
                .filter(mount -> mount.path("destination").asText().equals("/dev/shm"))
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new IOException("containerd gave the sandbox no /dev/shm"));
        annotations()
                .put(SHM_HINT + "source", shm.path("source").asText())
                .put(SHM_HINT + "type", "tmpfs")
                .put(SHM_HINT + "share", "pod")
                .put(SHM_HINT + "options", "rw,mode=1777,size=" + SHM_BYTES);
        // The sandbox's own container needs none, and its bind mount would put the data on the node.
        mounts.removeIf(shm::equals);
    }

    private ObjectNode annotations() {
        return config.spec().withObjectProperty("annotations");
    }

    void write() throws IOException {
        config.write();
    }
}
