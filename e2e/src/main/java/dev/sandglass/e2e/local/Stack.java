package dev.sandglass.e2e.local;

import dev.sandglass.e2e.tools.Tools;
import java.io.IOException;
import java.nio.file.Path;

/** The gVisor and the containerd of a node. */
public enum Stack {
    /** Those of {@code pins.txt}. */
    CURRENT,
    /** The oldest that are supported: gVisor 20240729 and containerd 1.7. */
    OLD;

    public Path runsc(Tools tools) throws IOException {
        return (this == CURRENT ? tools.gvisor() : tools.oldStack()).resolve("runsc");
    }

    /** The folder with containerd, ctr and the runc shim. */
    Path containerd(Tools tools) throws IOException {
        return this == CURRENT ? tools.containerd() : tools.oldStack();
    }

    String containerdConfig() {
        return this == CURRENT ? "containerd.toml" : "containerd-1.7.toml";
    }
}
