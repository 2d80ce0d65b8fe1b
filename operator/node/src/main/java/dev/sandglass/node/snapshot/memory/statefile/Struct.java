package dev.sandglass.node.snapshot.memory.statefile;

import java.util.Map;

/**
 * The chosen fields of one struct in a state file.
 *
 * @param type its name without the import path
 * @param object the id of the object that holds it, which is what pointers to it name
 * @param fields by dotted path; the elements of an array are named by their index
 */
public record Struct(String type, long object, Map<String, Value> fields) {
    /**
     * A number, a truth value as 0 or 1, the id of the object that a pointer leads to, or the start of a string.
     *
     * @param position where its encoding starts in the stream
     */
    public record Value(long position, long number, boolean signed, String text) {}

    public boolean has(String path) {
        return fields.containsKey(path);
    }

    /** 0 for a field that is absent, as all are inside a struct that is zero as a whole. */
    public long number(String path) {
        Value value = fields.get(path);
        return value == null ? 0 : value.number();
    }

    public String text(String path) {
        Value value = fields.get(path);
        return value == null ? "" : value.text();
    }
}
