package dev.sandglass.node.engine;

import dev.sandglass.node.engine.ElfProgram.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Appends the clock hook to a copy of gVisor's sentry, and points the sentry at it.
 *
 * <p>It adds a page for a new program header table, the pages of the hook, and its control page. The table always moves, so
 * nothing depends on spare entries in the old one.
 */
final class Graft {
    /**
     * Counts the changes to the bytes that a graft writes. A snapshot needs its engine byte for byte, so each revision
     * that a {@link ReleasedEngines} hook names must stay.
     */
    static final int REVISION = 4;

    private static final int FIRST_RELEASES_REVISION = 1;
    private static final int PAGE = 4096;
    private static final int READ = 4;
    private static final int WRITE = 2;
    private static final int EXECUTE = 1;

    private static final int JUMP_SIZE = 5;
    private static final long MAX_IMAGE_SIZE = 1L << 30;

    private final ElfProgram program;

    private final long addedOffset;
    private final long addedAddress;

    /** Among the added pages. */
    private final int controlAt;

    private Graft(ElfProgram program, int revision) throws UnsupportedEngineException {
        this.controlAt = (revision == FIRST_RELEASES_REVISION ? 2 : 3) * PAGE;
        this.program = program;

        List<Segment> loads = program.loads();
        if (loads.isEmpty() || program.segments().size() + 2 > PAGE / Segment.SIZE) {
            throw new UnsupportedEngineException("it is damaged: its segments are not those of a program");
        }
        // Kernels before 5.18 take the header table's address for the first segment's plus its offset in the file. So
        // the new pages keep that distance, which leaves a hole in the file where the program has its zeroed data.
        long base = loads.get(0).address() - loads.get(0).offset();
        long end = program.size();
        for (Segment load : loads) {
            end = Math.max(end, load.address() + load.memorySize() - base);
        }
        if (end > MAX_IMAGE_SIZE || base < 0 || base % PAGE != 0) {
            throw new UnsupportedEngineException("it is damaged: its segments are not those of a program");
        }
        addedOffset = (end + PAGE - 1) / PAGE * PAGE;
        addedAddress = base + addedOffset;
    }

    /** Changes {@code sentry} in place, and returns the address of its control page. */
    static long apply(Path sentry, byte[] hook, int revision) throws IOException {
        try (FileChannel file = FileChannel.open(sentry, StandardOpenOption.READ, StandardOpenOption.WRITE);
                // A mapping through the writable channel would outlive it, and keep the program from being run.
                FileChannel readOnly = FileChannel.open(sentry)) {
            if (file.size() > MAX_IMAGE_SIZE) {
                throw new UnsupportedEngineException("it is larger than 1 GiB, so it is not gVisor");
            }
            Graft graft =
                    new Graft(new ElfProgram(readOnly.map(FileChannel.MapMode.READ_ONLY, 0, file.size())), revision);
            for (Map.Entry<Long, ByteBuffer> edit : graft.edits(hook, revision).entrySet()) {
                ByteBuffer bytes = edit.getValue().clear();
                while (bytes.hasRemaining()) {
                    file.write(bytes, edit.getKey() + bytes.position());
                }
            }
            return graft.addedAddress + graft.controlAt;
        }
    }

    /** The bytes to write, by offset in the file. */
    private Map<Long, ByteBuffer> edits(byte[] hook, int revision) throws UnsupportedEngineException {
        HookLinks links =
                revision == FIRST_RELEASES_REVISION ? HookLinks.ofFirstRelease(program) : TimelineHook.linksIn(program);
        Map<Long, ByteBuffer> edits = new TreeMap<>();
        long code = addedAddress + PAGE;
        for (Map.Entry<Long, Integer> jump : links.jumps().entrySet()) {
            long offset = program.offsetOf(jump.getKey(), JUMP_SIZE);
            long distance = code + jump.getValue() - (jump.getKey() + JUMP_SIZE);
            edits.put(offset, buffer(JUMP_SIZE).put(HookLinks.JUMP).putInt((int) distance));
        }
        links.pointers()
                .forEach((offset, entry) -> edits.put(offset, buffer(Long.BYTES).putLong(code + entry)));

        List<Segment> segments = segments();
        ByteBuffer added = buffer(controlAt + PAGE);
        segments.forEach(segment -> segment.write(added));
        added.position(PAGE).put(hook);
        links.control().forEach((offset, value) -> added.putLong(controlAt + offset, value));
        edits.put(addedOffset, added);
        edits.put((long) ElfProgram.SEGMENT_TABLE_AT, buffer(Long.BYTES).putLong(addedOffset));
        edits.put((long) ElfProgram.SEGMENT_COUNT_AT, buffer(Short.BYTES).putShort((short) segments.size()));
        return edits;
    }

    private List<Segment> segments() {
        long tableSize = (program.segments().size() + 2L) * Segment.SIZE;
        List<Segment> segments = new ArrayList<>();
        for (Segment old : program.segments()) {
            segments.add(old.type() == Segment.HEADER_TABLE ? added(Segment.HEADER_TABLE, READ, 0, tableSize) : old);
        }
        segments.add(added(Segment.LOAD, READ | EXECUTE, 0, controlAt));
        segments.add(added(Segment.LOAD, READ | WRITE, controlAt, PAGE));
        return segments;
    }

    private Segment added(int type, int flags, long at, long size) {
        return new Segment(type, flags, addedOffset + at, addedAddress + at, size, size, PAGE);
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
