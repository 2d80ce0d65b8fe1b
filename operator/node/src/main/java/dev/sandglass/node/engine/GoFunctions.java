package dev.sandglass.node.engine;

import java.nio.ByteBuffer;
import java.util.Optional;

/** Finds functions in a Go program's pclntab, which stripping leaves in. */
final class GoFunctions {
    private static final int GO_1_20 = 0xfffffff1;
    private static final int HEADER_SIZE = 72;
    private static final int HEADER_COUNT_AT = 8;
    private static final int HEADER_TEXT_AT = 24;
    private static final int HEADER_NAMES_AT = 32;
    private static final int HEADER_ENTRIES_AT = 64;
    private static final int ENTRY_SIZE = 8;
    private static final int RECORD_SIZE = 44;
    private static final int RECORD_NAME_AT = 4;
    private static final int RECORD_FLAGS_AT = 41;
    private static final int WRITTEN_IN_ASSEMBLY = 4;

    /** The addresses of a function's code. */
    record Code(long start, long end) {}

    private final int count;
    private final long textAddress;
    private final ByteBuffer names;
    private final ByteBuffer entries;

    GoFunctions(ElfProgram program) throws UnsupportedEngineException {
        Optional<ElfProgram.Section> pclntab = program.section(".gopclntab");
        Optional<ElfProgram.Section> text = program.section(".text");
        if (pclntab.isEmpty() || text.isEmpty()) {
            throw new UnsupportedEngineException("it is not a Go program, so it is not gVisor");
        }
        ByteBuffer table = pclntab.get().content();
        ByteBuffer header = ElfProgram.part(table, 0, HEADER_SIZE);
        if (header.getInt(0) != GO_1_20) {
            throw new UnsupportedEngineException("its function table is not that of Go 1.20 or later");
        }
        // Go 1.26 leaves the start of the text out of the header.
        textAddress = header.getLong(HEADER_TEXT_AT) != 0
                ? header.getLong(HEADER_TEXT_AT)
                : text.get().address();
        names = from(table, header.getLong(HEADER_NAMES_AT));
        entries = from(table, header.getLong(HEADER_ENTRIES_AT));
        count = header.getInt(HEADER_COUNT_AT);
        ElfProgram.part(entries, 0, (long) count * ENTRY_SIZE + Integer.BYTES);
    }

    private static ByteBuffer from(ByteBuffer table, long offset) throws UnsupportedEngineException {
        return ElfProgram.part(table, offset, table.limit() - offset);
    }

    /** A function written in assembly, as opposed to the wrapper of the same name that Go may generate for it. */
    Code assembly(String name) throws UnsupportedEngineException {
        return find(name, true).orElseThrow(() -> missing(name));
    }

    Code compiled(String name) throws UnsupportedEngineException {
        return compiledIfPresent(name).orElseThrow(() -> missing(name));
    }

    Optional<Code> compiledIfPresent(String name) throws UnsupportedEngineException {
        return find(name, false);
    }

    private Optional<Code> find(String name, boolean assembly) throws UnsupportedEngineException {
        for (int entry = 0; entry < count * ENTRY_SIZE; entry += ENTRY_SIZE) {
            ByteBuffer record = ElfProgram.part(entries, entries.getInt(entry + Integer.BYTES), RECORD_SIZE);
            if (ElfProgram.hasString(names, record.getInt(RECORD_NAME_AT), name)
                    && ((record.get(RECORD_FLAGS_AT) & WRITTEN_IN_ASSEMBLY) != 0) == assembly) {
                return Optional.of(new Code(addressIn(entry), addressIn(entry + ENTRY_SIZE)));
            }
        }
        return Optional.empty();
    }

    private static UnsupportedEngineException missing(String name) {
        return new UnsupportedEngineException(
                "it has no function " + name + ", so it is not gVisor, or a release that keeps time in another way");
    }

    private long addressIn(int entry) {
        return textAddress + Integer.toUnsignedLong(entries.getInt(entry));
    }
}
