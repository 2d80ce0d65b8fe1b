package dev.sandglass.node.engine;

import dev.sandglass.node.engine.ElfProgram.Segment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Searches a Go program's data: for pointers to functions, and for its descriptions of types, which stripping leaves in. */
final class GoData {
    private static final int CODE = 5;

    /** A struct's fields lie side by side, each as its name's address, its type's address and its offset. */
    private static final int FIELD_SIZE = 24;

    private static final int FIELD_OFFSET_AT = 16;
    private static final int FIELDS_APART = 8;
    private static final int LARGEST_STRUCT = 1 << 16;

    /** A name has a byte of flags and one with its length before its letters. */
    private static final int NAME_LENGTH_AT = 1;

    private final ElfProgram program;
    private final List<Segment> segments;

    GoData(ElfProgram program) {
        this.program = program;
        this.segments =
                program.loads().stream().filter(load -> load.flags() != CODE).toList();
    }

    /** The file offsets of the words that hold a function's address, of which there must be one. */
    List<Long> pointersTo(long function, String name) throws UnsupportedEngineException {
        List<Long> found = wordsAmong(List.of(function));
        if (found.isEmpty()) {
            throw new UnsupportedEngineException("it is a release that calls " + name + " in another way");
        }
        return found;
    }

    /** The offset of a field, in the one struct that has the other field close by. */
    long offsetOfField(String name, String neighbour) throws UnsupportedEngineException {
        List<Long> neighbours = wordsAmong(addressesOfName(neighbour));
        Set<Long> offsets = new HashSet<>();
        for (long field : wordsAmong(addressesOfName(name))) {
            if (neighbours.stream()
                    .map(other -> Math.abs(other - field))
                    .anyMatch(apart -> apart % FIELD_SIZE == 0 && apart <= FIELDS_APART * FIELD_SIZE)) {
                offsets.add(program.part(field + FIELD_OFFSET_AT, Long.BYTES).getLong());
            }
        }
        long offset = offsets.size() == 1 ? offsets.iterator().next() : -1;
        if (offset < 0 || offset > LARGEST_STRUCT) {
            throw new UnsupportedEngineException("it is a release that keeps its " + name + " in another way");
        }
        return offset;
    }

    private List<Long> addressesOfName(String name) throws UnsupportedEngineException {
        ByteBuffer wanted = ByteBuffer.wrap(((char) name.length() + name).getBytes(StandardCharsets.US_ASCII));
        short first = wanted.duplicate().order(ByteOrder.LITTLE_ENDIAN).getShort();
        List<Long> addresses = new ArrayList<>();
        for (Segment segment : segments) {
            ByteBuffer bytes = program.part(segment.offset(), segment.fileSize());
            for (int at = 0; at + wanted.limit() <= bytes.limit(); at++) {
                if (bytes.getShort(at) == first
                        && bytes.slice(at, wanted.limit()).equals(wanted)) {
                    addresses.add(segment.address() + at - NAME_LENGTH_AT);
                }
            }
        }
        return addresses;
    }

    private List<Long> wordsAmong(List<Long> values) throws UnsupportedEngineException {
        long[] sorted = values.stream().mapToLong(Long::longValue).sorted().toArray();
        List<Long> offsets = new ArrayList<>();
        for (Segment segment : segments) {
            ByteBuffer bytes = program.part(segment.offset(), segment.fileSize());
            for (int at = 0; at + Long.BYTES <= bytes.limit(); at += Long.BYTES) {
                if (Arrays.binarySearch(sorted, bytes.getLong(at)) >= 0) {
                    offsets.add(segment.offset() + at);
                }
            }
        }
        return offsets;
    }
}
