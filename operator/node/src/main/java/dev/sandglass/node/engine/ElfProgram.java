package dev.sandglass.node.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The headers of a 64-bit x86 program at a fixed address, which is what Go's linker makes of runsc. */
final class ElfProgram {
    static final int SEGMENT_TABLE_AT = 32;
    static final int SEGMENT_COUNT_AT = 56;

    private static final int CLASS_AT = 4;
    private static final int TYPE_AT = 16;
    private static final int MACHINE_AT = 18;
    private static final int SECTION_TABLE_AT = 40;
    private static final int SECTION_COUNT_AT = 60;
    private static final int NAMES_SECTION_AT = 62;
    private static final int MAGIC = 0x464c457f;
    private static final int HEADER_SIZE = 64;
    private static final int SECTION_SIZE = 64;
    private static final int CLASS_64_LITTLE_ENDIAN = 0x0102;
    private static final int EXECUTABLE = 2;
    private static final int X86_64 = 62;
    private static final Map<Integer, String> OTHER_MACHINES =
            Map.of(3, "32-bit x86", 21, "ppc64", 40, "32-bit Arm", 183, "arm64", 243, "riscv");

    /** One program header. */
    record Segment(int type, int flags, long offset, long address, long fileSize, long memorySize, long alignment) {
        static final int SIZE = 56;
        static final int LOAD = 1;
        static final int HEADER_TABLE = 6;

        static Segment read(ByteBuffer entry) {
            return new Segment(
                    entry.getInt(0),
                    entry.getInt(4),
                    entry.getLong(8),
                    entry.getLong(16),
                    entry.getLong(32),
                    entry.getLong(40),
                    entry.getLong(48));
        }

        void write(ByteBuffer table) {
            table.putInt(type).putInt(flags).putLong(offset).putLong(address).putLong(address);
            table.putLong(fileSize).putLong(memorySize).putLong(alignment);
        }
    }

    /** A section's place in memory, and its bytes. */
    record Section(long address, ByteBuffer content) {}

    private final ByteBuffer file;
    private final List<Segment> segments = new ArrayList<>();

    ElfProgram(ByteBuffer content) throws UnsupportedEngineException {
        file = content.duplicate().order(ByteOrder.LITTLE_ENDIAN);
        checkKind();
        int count = Short.toUnsignedInt(file.getShort(SEGMENT_COUNT_AT));
        ByteBuffer table = part(file.getLong(SEGMENT_TABLE_AT), (long) count * Segment.SIZE);
        for (int i = 0; i < count; i++) {
            Segment segment = Segment.read(part(table, (long) i * Segment.SIZE, Segment.SIZE));
            part(segment.offset(), segment.fileSize());
            segments.add(segment);
        }
    }

    private void checkKind() throws UnsupportedEngineException {
        if (file.limit() < Integer.BYTES || file.getInt(0) != MAGIC) {
            throw new UnsupportedEngineException("it is not an ELF program (a wrapper script, perhaps)");
        }
        part(0, HEADER_SIZE);
        int machine = Short.toUnsignedInt(file.getShort(MACHINE_AT));
        if (machine != X86_64 || file.getShort(CLASS_AT) != CLASS_64_LITTLE_ENDIAN) {
            throw new UnsupportedEngineException("it is built for "
                    + OTHER_MACHINES.getOrDefault(machine, "another architecture") + ", and only x86-64 is supported");
        }
        if (file.getShort(TYPE_AT) != EXECUTABLE) {
            throw new UnsupportedEngineException("it is a position-independent program, which no gVisor release is");
        }
    }

    long size() {
        return file.limit();
    }

    List<Segment> segments() {
        return segments;
    }

    List<Segment> loads() {
        return segments.stream()
                .filter(segment -> segment.type() == Segment.LOAD)
                .toList();
    }

    Optional<Section> section(String name) throws UnsupportedEngineException {
        int count = Short.toUnsignedInt(file.getShort(SECTION_COUNT_AT));
        if (count == 0) {
            return Optional.empty();
        }
        ByteBuffer table = part(file.getLong(SECTION_TABLE_AT), (long) count * SECTION_SIZE);
        ByteBuffer names = sectionAt(table, Short.toUnsignedInt(file.getShort(NAMES_SECTION_AT)))
                .content();
        for (int i = 0; i < count; i++) {
            if (hasString(names, table.getInt(i * SECTION_SIZE), name)) {
                return Optional.of(sectionAt(table, i));
            }
        }
        return Optional.empty();
    }

    private Section sectionAt(ByteBuffer table, int index) throws UnsupportedEngineException {
        ByteBuffer entry = part(table, (long) index * SECTION_SIZE, SECTION_SIZE);
        return new Section(entry.getLong(16), part(entry.getLong(24), entry.getLong(32)));
    }

    /** Where in the file the bytes are that get loaded at {@code address}. */
    long offsetOf(long address, int length) throws UnsupportedEngineException {
        for (Segment load : loads()) {
            long within = address - load.address();
            if (within >= 0 && within <= load.fileSize() - length) {
                return load.offset() + within;
            }
        }
        throw new UnsupportedEngineException("it is damaged: a function lies outside its code");
    }

    ByteBuffer part(long offset, long length) throws UnsupportedEngineException {
        return part(file, offset, length);
    }

    /** A slice whose bounds came from the file, and so may be anything. */
    static ByteBuffer part(ByteBuffer whole, long offset, long length) throws UnsupportedEngineException {
        if (offset < 0 || length < 0 || offset > whole.limit() - length) {
            throw new UnsupportedEngineException("it is truncated or damaged: its headers point past its end");
        }
        return whole.slice((int) offset, (int) length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Whether a table of NUL-terminated strings holds {@code text} at {@code offset}. */
    static boolean hasString(ByteBuffer strings, int offset, String text) {
        if (offset < 0 || offset >= strings.limit() - text.length() || strings.get(offset + text.length()) != 0) {
            return false;
        }
        return strings.slice(offset, text.length()).equals(ByteBuffer.wrap(text.getBytes(US_ASCII)));
    }
}
