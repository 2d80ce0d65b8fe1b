package dev.sandglass.node.snapshot.memory.statefile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks the self-describing object graphs in a state file, and hands over chosen fields of chosen types.
 *
 * <p>It keeps only the names of types, and each value that it steps over costs at least a byte of input. So its memory
 * is bounded, and its time grows with the file and no faster.
 */
public final class ObjectGraphs {
    private static final int MAX_DEPTH = 200;
    private static final int MAX_FIELDS = 1024;
    private static final long MAX_TYPE_TABLE_BYTES = 1 << 20;
    private static final long HOLDS_OBJECTS = Long.MIN_VALUE;
    private static final long OF_GRAPH_ENGINE = 1L << 62;
    private static final int MAX_KEPT_BYTES = 1024;
    private static final String TIMEKEEPER = "kernel.Timekeeper";

    /** The kinds of value, in the order of their numbers. */
    private enum Kind {
        BOOL,
        INT,
        UINT,
        FLOAT32,
        FLOAT64,
        NIL,
        REF,
        STRING,
        SLICE,
        ARRAY,
        MAP,
        STRUCT,
        NO_FIELDS,
        FIELDS,
        INTERFACE,
        COMPLEX64,
        COMPLEX128,
        TYPE
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    private record Type(String name, List<String> fields) {}

    /** The way from a chosen struct down to the value being read. */
    private record Selection(Set<String> wanted, String path, Map<String, Struct.Value> found) {
        @Nullable
        Selection into(String field) {
            String inner = path.isEmpty() ? field : path + "." + field;
            boolean leadsSomewhere =
                    wanted.stream().anyMatch(goal -> goal.equals(inner) || goal.startsWith(inner + "."));
            return leadsSomewhere ? new Selection(wanted, inner, found) : null;
        }
    }

    private final WireInput in;
    private final List<Visitor> visitors;
    private final Map<String, Set<String>> wanted = new HashMap<>();
    private final List<Type> types = new ArrayList<>();
    private long typeTableBytes;
    private long object;
    private String objectType = "";
    private String objectField = "";
    private boolean sawKernel;

    private ObjectGraphs(WireInput in, List<Visitor> visitors) {
        this.in = in;
        this.visitors = visitors;
        for (Visitor visitor : visitors) {
            visitor.fields()
                    .forEach((type, paths) ->
                            wanted.computeIfAbsent(type, any -> new HashSet<>()).addAll(paths));
        }
    }

    /** Walks a state file to the end of the kernel's graph. What follows that may be the guest's memory. */
    public static void walk(Path stateFile, Visitor... visitors) throws IOException {
        try (StateFile file = StateFile.open(stateFile)) {
            ObjectGraphs graphs = new ObjectGraphs(new WireInput(file), List.of(visitors));
            while (!graphs.sawKernel) {
                if (graphs.in.atEnd()) {
                    throw new StateFileException("it holds no timekeeper");
                }
                graphs.readNext();
            }
        }
    }

    /** Reads one graph, or steps over one block of raw data. */
    private void readNext() throws IOException {
        long header = in.unsigned();
        if ((header & HOLDS_OBJECTS) == 0) {
            in.skip(header);
            return;
        }
        if ((header & OF_GRAPH_ENGINE) != 0) {
            throw new StateFileException("gVisor wrote it with the state engine graph, and the agent reads only wire");
        }
        types.clear();
        typeTableBytes = 0;
        for (long left = header & ~HOLDS_OBJECTS; left > 0; ) {
            Kind kind = kind();
            if (kind == Kind.TYPE) {
                readType();
            } else if (kind == Kind.UINT) {
                object = in.unsigned();
                objectType = "";
                objectField = "";
                value(kind(), null, 0);
                left--;
            } else {
                throw in.invalid("an object without an id");
            }
        }
    }

    private Kind kind() throws IOException {
        long number = in.unsigned();
        if (number < 0 || number >= KINDS.size()) {
            throw in.invalid("an unknown kind of value, " + number);
        }
        return KINDS.get((int) number);
    }

    private void readType() throws IOException {
        long start = in.position();
        String name = in.name();
        List<String> fields = new ArrayList<>();
        for (long left = in.count("fields", MAX_FIELDS); left > 0; left--) {
            fields.add(in.name().intern());
        }
        typeTableBytes += in.position() - start;
        if (typeTableBytes > MAX_TYPE_TABLE_BYTES) {
            throw in.invalid("more than 1 MiB of type names");
        }
        types.add(new Type(name.substring(name.lastIndexOf('/') + 1), fields));
    }

    private void value(Kind kind, @Nullable Selection selection, int depth) throws IOException {
        checkDepth(depth);
        long position = in.position();
        switch (kind) {
            case INT -> note(selection, position, in.signed(), true);
            case BOOL, UINT -> note(selection, position, in.unsigned(), false);
            case REF -> note(selection, position, reference(depth), false);
            case FLOAT32, FLOAT64 -> in.unsigned();
            case COMPLEX64, COMPLEX128 -> twoNumbers();
            case NIL -> note(selection, position, 0, false); // gVisor writes any zero value as nil.
            case STRING -> string(selection, position);
            case SLICE -> {
                twoNumbers();
                reference(depth);
            }
            case ARRAY -> rows(1, selection, depth);
            case MAP -> rows(2, null, depth);
            case STRUCT -> struct(selection, depth);
            case INTERFACE -> {
                typeSpec(depth);
                value(kind(), selection, depth + 1);
            }
            case NO_FIELDS, FIELDS, TYPE -> throw in.invalid("a misplaced " + kind);
        }
    }

    private static void note(@Nullable Selection selection, long position, long number, boolean signed) {
        if (selection != null) {
            selection.found().put(selection.path(), new Struct.Value(position, number, signed, ""));
        }
    }

    private void string(@Nullable Selection selection, long position) throws IOException {
        long length = in.count("bytes in a string", Long.MAX_VALUE);
        if (selection == null) {
            in.skip(length);
            return;
        }
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        in.copy(Math.min(length, MAX_KEPT_BYTES), kept);
        in.skip(length - kept.size());
        selection.found().put(selection.path(), new Struct.Value(position, length, false, kept.toString(UTF_8)));
    }

    private void twoNumbers() throws IOException {
        in.unsigned();
        in.unsigned();
    }

    private long reference(int depth) throws IOException {
        long root = in.unsigned();
        long steps = in.count("steps in a pointer", MAX_DEPTH);
        for (long left = steps; left > 0; left--) {
            long indexOrNameLength = in.signed();
            if (indexOrNameLength < 0) {
                in.skip(-indexOrNameLength);
            }
        }
        if (steps > 0) {
            typeSpec(depth);
        }
        for (Visitor visitor : visitors) {
            visitor.refers(object, objectType, objectField, root);
        }
        return root;
    }

    private void typeSpec(int depth) throws IOException {
        checkDepth(depth);
        switch ((int) in.count("kinds of type", 5)) {
            case 0 -> in.unsigned(); // named
            case 1, 3 -> typeSpec(depth + 1); // pointer, slice
            case 2 -> { // array
                in.unsigned();
                typeSpec(depth + 1);
            }
            case 4 -> { // map
                typeSpec(depth + 1);
                typeSpec(depth + 1);
            }
            default -> {} // nil
        }
    }

    /** Arrays and maps name the kind of each column once, in their first row. */
    private void rows(int columns, @Nullable Selection selection, int depth) throws IOException {
        long count = in.count("elements", Long.MAX_VALUE);
        Kind[] kinds = new Kind[columns];
        for (long row = 0; row < count; row++) {
            long start = in.position();
            for (int column = 0; column < columns; column++) {
                if (row == 0) {
                    kinds[column] = kind();
                }
                value(kinds[column], selection == null ? null : selection.into(Long.toString(row)), depth + 1);
            }
            if (in.position() == start) {
                return; // Rows of nil take no bytes, however many there are.
            }
        }
    }

    private void struct(@Nullable Selection outer, int depth) throws IOException {
        long id = in.count("types", types.size());
        Type type = id == 0 ? new Type("", List.of()) : types.get((int) id - 1);
        Set<String> paths = wanted.get(type.name());
        Selection selection = paths == null ? outer : new Selection(paths, "", new HashMap<>());

        Kind first = kind();
        long count = switch (first) {
            case NO_FIELDS -> 0;
            case FIELDS -> in.count("fields", MAX_FIELDS);
            default -> 1;
        };
        if (count != type.fields().size()) {
            throw in.invalid("a " + type.name() + " with " + count + " fields instead of "
                    + type.fields().size());
        }
        for (String field : type.fields()) {
            if (depth == 0) {
                objectType = type.name();
                objectField = field;
            }
            value(first == Kind.FIELDS ? kind() : first, selection == null ? null : selection.into(field), depth + 1);
        }
        sawKernel |= type.name().equals(TIMEKEEPER);
        if (paths != null && selection != null) {
            for (Visitor visitor : visitors) {
                if (visitor.fields().containsKey(type.name())) {
                    visitor.visit(new Struct(type.name(), object, selection.found()));
                }
            }
        }
    }

    private void checkDepth(int depth) throws StateFileException {
        if (depth > MAX_DEPTH) {
            throw in.invalid("values nested more than " + MAX_DEPTH + " deep");
        }
    }
}
