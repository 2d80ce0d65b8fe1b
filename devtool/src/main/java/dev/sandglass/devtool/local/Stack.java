package dev.sandglass.devtool.local;

import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The gVisor and the containerd of a node. */
public enum Stack {
    /** Those of {@code pins.txt}. */
    CURRENT,
    /** The oldest that are supported: gVisor 20240729 and containerd 1.7. */
    OLD,
    /** Those of {@code pins.txt}, in a virtual machine with systemd and cgroup v2. Only the image has a gVisor. */
    VM;

    static final List<String> CONTAINERD_PROGRAMS = List.of("containerd", "containerd-shim-runc-v2", "ctr");

    public Path runsc(Tools tools) throws IOException {
        return (this == OLD ? tools.oldStack() : tools.gvisor()).resolve("runsc");
    }

    /** The folder with containerd, ctr and the runc shim. */
    Path containerd(Tools tools) throws IOException {
        return this == OLD ? tools.oldStack() : tools.containerd();
    }

    String containerdConfig() {
        return this == CURRENT ? "containerd.toml" : "containerd-1.7.toml";
    }
}
