package dev.sandglass.node.checkpoint;

import java.io.IOException;
import java.util.Map;
import java.util.Set;

/** Refuses the input and output of an exec session, for which gVisor's releases of 2024 panic at the restore. */
final class ExecStreams implements Visitor {
    private static final String CONTAINER = "restoreKey.ContainerName";
    private static final String RESTORABLE = "restorable";

    private final Set<String> containers;

    ExecStreams(Set<String> containers) {
        this.containers = containers;
    }

    /** Whether this is gVisor's name for the container that holds a pod's namespaces. */
    static boolean isSandbox(String container) {
        return container.startsWith("__no_name_");
    }

    @Override
    public Map<String, Set<String>> fields() {
        return Map.of("host.inode", Set.of(CONTAINER, RESTORABLE));
    }

    @Override
    public void visit(Struct stream) throws IOException {
        boolean comesBackClosed = stream.has(RESTORABLE) && stream.number(RESTORABLE) == 0;
        String container = stream.text(CONTAINER);
        if (!comesBackClosed && !containers.contains(container) && !isSandbox(container)) {
            throw new NotRestorableException(
                    "a process holds the input or output of an exec session",
                    "close the session, and start background processes with </dev/null >/dev/null 2>&1");
        }
    }
}
