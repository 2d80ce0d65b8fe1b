package dev.sandglass.node.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Builds the smallest file that looks like gVisor's sentry: an ELF program with a Go function table. */
final class FakeSentry {
    static final long BASE = 0x400000;
    static final int TEXT = 0x1000;
    static final int FUNCTION_SIZE = 32;
    static final int ZEROED_DATA = 0x20000;
    static final int SIZE = 0x3000;
    static final String KERNEL = "gvisor.dev/gvisor/pkg/sentry/kernel.";
    static final int NANOSLEEP_POINTER = 0x800;
    static final int RUNTIME_CLOCK = 0x1800;
    static final int BOOT_TIME_AT = 48;
    static final int START_TIME_AT = 1200;
    static final String TIME = "gvisor.dev/gvisor/pkg/sentry/time.";

    /** The first is the wrapper that Go generates under the same name; the next two are written in assembly. */
    static final List<String> FUNCTIONS = List.of(
            TIME + "Rdtsc",
            TIME + "vdsoClockGettime",
            TIME + "Rdtsc",
            TIME + "(*sampler).lowOverheadSample",
            TIME + "(*CalibratedClock).GetTime",
            TIME + "(*CalibratedClock).Update",
            KERNEL + "(*timekeeperClock).WallTimeUntil",
            KERNEL + "(*timekeeperClock).Now",
            KERNEL + "(*Task).StartTime",
            KERNEL + "(*TaskSet).newTask",
            "gvisor.dev/gvisor/pkg/sentry/syscalls/linux.ClockNanosleep");

    private static final int PCLNTAB = 0x2000;
    private static final int SECTION_NAMES = 0x2c00;
    private static final int SECTIONS = 0x2f40;

    private FakeSentry() {}

    static byte[] build(List<String> functions) {
        ByteBuffer file = ByteBuffer.allocate(SIZE).order(ByteOrder.LITTLE_ENDIAN);
        file.put("\177ELF\2\1".getBytes(US_ASCII)).putShort(16, (short) 2).putShort(18, (short) 62);
        file.putLong(32, 64).putLong(40, SECTIONS);
        file.putShort(56, (short) 2).putShort(60, (short) 3).putShort(62, (short) 0);

        file.position(64);
        new ElfProgram.Segment(6, 4, 64, BASE + 64, 112, 112, 8).write(file);
        new ElfProgram.Segment(1, 7, 0, BASE, SIZE, SIZE + ZEROED_DATA, 4096).write(file);

        file.put(SECTION_NAMES, "\0.text\0.gopclntab\0".getBytes(US_ASCII));
        section(file, 0, 0, SECTION_NAMES, 32);
        section(file, 1, 1, TEXT, 0x1000);
        section(file, 2, 7, PCLNTAB, 0xc00);

        int names = 0x80;
        int entries = 0x600;
        file.putInt(PCLNTAB, 0xfffffff1).putLong(PCLNTAB + 8, functions.size());
        file.putLong(PCLNTAB + 32, names).putLong(PCLNTAB + 64, entries);
        for (int i = 0; i < functions.size(); i++) {
            int record = 0x100 + 48 * i;
            file.put(PCLNTAB + names + 96 * i, functions.get(i).getBytes(US_ASCII));
            file.putInt(PCLNTAB + entries + 8 * i, FUNCTION_SIZE * i).putInt(PCLNTAB + entries + 8 * i + 4, record);
            file.putInt(PCLNTAB + entries + record + 4, 96 * i);
            file.put(PCLNTAB + entries + record + 41, (byte) (i == 1 || i == 2 ? 4 : 0));
        }
        file.putInt(PCLNTAB + entries + 8 * functions.size(), FUNCTION_SIZE * functions.size());
        // The clock source loads the runtime's clock, and Now checks its stack.
        int load = TEXT + FUNCTION_SIZE + 9;
        file.putInt(load, 0x058b48).putInt(load + 3, RUNTIME_CLOCK - (load + 7));
        file.putInt(TEXT + 7 * FUNCTION_SIZE, 0x10663b49).putShort(TEXT + 7 * FUNCTION_SIZE + 4, (short) 0x1476);
        file.putLong(NANOSLEEP_POINTER, BASE + TEXT + 10 * FUNCTION_SIZE);
        field(file, 0, "bootTime", BOOT_TIME_AT);
        field(file, 1, "monotonicOffset", BOOT_TIME_AT + 8);
        field(file, 2, "robustList", START_TIME_AT - 8);
        field(file, 3, "startTime", START_TIME_AT);
        field(file, 20, "startTime", 0);
        return file.array();
    }

    private static void field(ByteBuffer file, int index, String name, int offset) {
        int nameAt = 0xc00 + 32 * index;
        file.put(nameAt + 1, (byte) name.length()).put(nameAt + 2, name.getBytes(US_ASCII));
        file.putLong(0x900 + 24 * index, BASE + nameAt).putLong(0x900 + 24 * index + 16, offset);
    }

    private static void section(ByteBuffer file, int index, int name, int offset, int size) {
        int entry = SECTIONS + 64 * index;
        file.putInt(entry, name)
                .putLong(entry + 16, BASE + offset)
                .putLong(entry + 24, offset)
                .putLong(entry + 32, size);
    }
}
