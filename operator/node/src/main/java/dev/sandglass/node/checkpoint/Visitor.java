package dev.sandglass.node.checkpoint;

import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Looks at some structs of a saved kernel, in the order of the state file. */
interface Visitor {
    /** The paths of the fields that it wants, by type. */
    Map<String, Set<String>> fields();

    void visit(Struct struct) throws IOException;

    /**
     * Hears of every pointer, before the visit of the struct that holds it.
     *
     * @param member the type and field of {@code from} that it is in, with a dot between; empty in a map or an array
     */
    default void refers(long from, Supplier<String> member, long to) {}
}
