package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the pod's host name in a saved kernel of 2024. Later releases put in the new pod's themselves. */
final class HostName2024 implements Visitor {
    private static final int MAX_NAMESPACES = 100_000;
    private static final String KERNEL = "kernel.Kernel";
    private static final String ROOT = "rootUTSNamespace";
    private static final String NAME = "hostName";
    private static final String ONLY_IN_LATER_RELEASES = "hostNameChanged";

    private final Map<Long, Struct.Value> names = new HashMap<>();
    private long root;

    @Override
    public Map<String, Set<String>> fields() {
        return Map.of(KERNEL, Set.of(ROOT), "kernel.UTSNamespace", Set.of(NAME, ONLY_IN_LATER_RELEASES));
    }

    @Override
    public void visit(Struct struct) throws IOException {
        if (struct.type().equals(KERNEL)) {
            root = struct.number(ROOT);
        } else if (!struct.has(ONLY_IN_LATER_RELEASES) && !struct.text(NAME).isEmpty()) {
            names.put(struct.object(), struct.fields().get(NAME));
        }
        if (names.size() > MAX_NAMESPACES) {
            throw new StateFileException("it holds more than " + MAX_NAMESPACES + " host names");
        }
    }

    /** Once the walk is over. */
    Optional<Struct.Value> name() {
        return Optional.ofNullable(names.get(root));
    }
}
