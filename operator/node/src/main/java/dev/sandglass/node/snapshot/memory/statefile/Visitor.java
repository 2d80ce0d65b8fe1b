package dev.sandglass.node.snapshot.memory.statefile;

import java.io.IOException;
import java.util.Map;
import java.util.Set;

/** Looks at some structs of a saved kernel, in the order of the state file. */
public interface Visitor {
    /** The paths of the fields that it wants, by type. */
    Map<String, Set<String>> fields();

    void visit(Struct struct) throws IOException;

    /**
     * Hears of every pointer, before the visit of the struct that holds it.
     *
     * @param type that of {@code from}; empty, like the field, for a map or an array
     */
    default void refers(long from, String type, String field, long to) {}
}
