package dev.sandglass.node.install;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** The process that runs the agent's own container. It tells which of a node's containerds the kubelet uses. */
public final class Shim {
    private Shim() {}

    public static Path containerdSocket() throws IOException {
        long parent = ProcessHandle.current()
                .parent()
                .orElseThrow(() -> new IOException("the agent cannot see the node's processes; its pod needs hostPID"))
                .pid();
        return containerdSocket(Arguments.of(Path.of("/proc", Long.toString(parent))));
    }

    static Path containerdSocket(Arguments shim) throws IOException {
        Optional<String> address = shim.option("address");
        if (address.isEmpty()) {
            throw new IOException("not supported: the kubelet does not use containerd, as pods run under "
                    + shim.words().get(0));
        }
        return Path.of(address.get());
    }
}
