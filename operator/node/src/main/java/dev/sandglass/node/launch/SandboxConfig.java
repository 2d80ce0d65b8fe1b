package dev.sandglass.node.launch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Adds to a sandbox's {@code config.json} what gVisor's own shim would, before runsc reads it. */
final class SandboxConfig {
    private static final String SHM_HINT = "dev.gvisor.spec.mount.shm.";
    private static final long SHM_BYTES = 64 << 20; // as containerd gives any pod
    private static final Path ONLY_IN_CGROUP_V2 = Path.of("/sys/fs/cgroup/cgroup.controllers");

    private final Host host;
    private final Path file;
    private final ObjectNode spec;

    private SandboxConfig(Host host, Path file, ObjectNode spec) {
        this.host = host;
        this.file = file;
        this.spec = spec;
    }

    static SandboxConfig read(Host host, Path bundle) throws IOException {
        Path file = host.file(bundle.resolve("config.json"));
        return new SandboxConfig(host, file, Json.read(Files.readString(file), ObjectNode.class));
    }

    /**
     * runsc takes the guest's memory size and processors from its own cgroup, and looks on to the pod's only under cgroup
     * v2. Under v1 it therefore joins the pod's.
     */
    void revealPodLimits() throws IOException {
        Path pods = Path.of(spec.at("/linux/cgroupsPath").asText()).getParent();
        if (pods != null && pods.isAbsolute() && !Files.exists(host.file(ONLY_IN_CGROUP_V2))) {
            annotations().put("dev.gvisor.spec.cgroup-parent", pods.toString());
        }
    }

    /** Makes the containers' /dev/shm one tmpfs in the guest. */
    void moveShmIntoGuest() throws IOException {
        ArrayNode mounts = spec.withArrayProperty("mounts");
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
        return spec.withObjectProperty("annotations");
    }

    void write() throws IOException {
        FileTree.replace(file, Json.write(spec));
    }
}
