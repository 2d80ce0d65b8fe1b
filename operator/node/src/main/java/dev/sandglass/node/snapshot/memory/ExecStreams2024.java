package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import java.io.IOException;
import java.util.Map;
import java.util.Set;

/** Refuses the input and output of an exec session, for which gVisor's releases of 2024 panic at the restore. */
final class ExecStreams2024 implements Visitor {
    private static final String CONTAINER = "restoreKey.ContainerName";
    private static final String RESTORABLE = "restorable";

    private final Set<String> containers;

    ExecStreams2024(Set<String> containers) {
        this.containers = containers;
    }

    @Override
    public Map<String, Set<String>> fields() {
        return Map.of("host.inode", Set.of(CONTAINER, RESTORABLE));
    }

    @Override
    public void visit(Struct stream) throws IOException {
        boolean comesBackClosed = stream.has(RESTORABLE) && stream.number(RESTORABLE) == 0;
        String container = stream.text(CONTAINER);
        if (!comesBackClosed && !containers.contains(container) && !Volumes.isSandbox(container)) {
            throw new NotRestorableException(
                    stream,
                    "a process holds the input or output of an exec session",
                    "close the session, and start background processes with </dev/null >/dev/null 2>&1");
        }
    }
}
