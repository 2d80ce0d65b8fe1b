package dev.sandglass.node.snapshot.memory;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes a small state file in gVisor's wire format, with each kind of date and some values that are none. */
final class FakeStateFile {
    static final long BOOT = 1_700_000_000_000_000_000L;
    private static final int BOOL = 0,
            INT = 1,
            UINT = 2,
            NIL = 5,
            REF = 6,
            STRING = 7,
            ARRAY = 9,
            MAP = 10,
            STRUCT = 11,
            FIELDS = 13,
            INTERFACE = 14,
            TYPE = 17;
    private static final int TIME = 1, KEEPER = 2, TASK = 3, SETTING = 4, TIMER = 5, SLEEP = 6;
    static final int WALL = 7, MONOTONIC = 8;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    private int types;

    /** A struct whose fields, numbers, strings or pointers, have dotted paths. */
    record Saved(long id, String type, Map<String, ?> fields) {}

    record Pointer(long to) {}

    private FakeStateFile() {}

    /** The stream of objects of a kernel that holds a timekeeper and these. */
    static byte[] objects(List<Saved> structs) {
        FakeStateFile file = new FakeStateFile().numbers(Long.MIN_VALUE | (structs.size() + 1));
        Saved keeper = new Saved(
                1, "kernel.Timekeeper", Map.of("realtimeClock", WALL, "saveRealtime", BOOT, "bootTime.ns", BOOT));
        for (Saved saved : Stream.concat(Stream.of(keeper), structs.stream()).toList()) {
            byte[] struct = file.struct("pkg/" + saved.type(), saved.fields());
            file.numbers(UINT, saved.id()).out.writeBytes(struct);
        }
        return file.out.toByteArray();
    }

    /** Writes the types that a struct needs, and returns the struct itself, which must follow them. */
    private byte[] struct(String type, Map<String, ?> paths) {
        Map<String, Map<String, Object>> fields = new TreeMap<>();
        paths.forEach((path, value) -> {
            String[] parts = path.split("\\.", 2);
            fields.computeIfAbsent(parts[0], any -> new HashMap<>()).put(parts.length == 1 ? "" : parts[1], value);
        });
        type(type, fields.keySet().toArray(String[]::new));
        FakeStateFile struct = new FakeStateFile().numbers(STRUCT, ++types, FIELDS, fields.size());
        for (Map<String, Object> field : fields.values()) {
            if (field.get("") instanceof Number number) {
                struct.integer(number.longValue());
            } else if (field.get("") instanceof Pointer pointer) {
                struct.numbers(REF, pointer.to(), 0);
            } else if (field.get("") instanceof String text) {
                struct.numbers(STRING).string(text);
            } else {
                struct.out.writeBytes(struct("inner", field));
            }
        }
        return struct.out.toByteArray();
    }

    /** The stream of objects of a kernel whose wall clock is {@code shift} ahead of {@link #BOOT}. */
    static byte[] objects(long shift) {
        FakeStateFile file = new FakeStateFile();
        file.numbers(3, 1, 2, 3); // raw data
        file.numbers(Long.MIN_VALUE | 9);
        file.type("pkg/sentry/kernel/time.Time", "ns");
        file.type("pkg/sentry/kernel.Timekeeper", "realtimeClock", "bootTime", "saveMonotonic", "saveRealtime");
        file.type("pkg/sentry/kernel.Task", "name", "startTime");
        file.type("pkg/sentry/kernel/time.Setting", "Enabled", "Next");
        file.type("pkg/sentry/kernel/time.Timer", "clock", "setting");
        file.type("pkg/sentry/syscalls/linux.clockNanosleepRestartBlock", "c", "end");

        file.timer(WALL, true, BOOT + shift + 50);
        file.timer(WALL, false, BOOT + 60);
        file.timer(MONOTONIC, true, 70);
        file.timer(WALL, true, Long.MAX_VALUE);
        file.numbers(UINT, 1, STRUCT, KEEPER, FIELDS, 4, REF, WALL, 0)
                .time(BOOT + shift)
                .integer(40)
                .integer(BOOT + shift + 40);
        file.numbers(UINT, 2, STRUCT, TASK, FIELDS, 2, STRING).string("init").time(BOOT + shift + 1);
        file.numbers(UINT, 3, INTERFACE, 0, SLEEP, STRUCT, SLEEP, FIELDS, 2)
                .clock(WALL)
                .time(BOOT + shift + 90);
        file.numbers(UINT, 4, ARRAY, Long.MAX_VALUE, NIL);
        file.numbers(UINT, 5, MAP, 2, UINT, 1, STRING).string("a").numbers(2).string("b");
        file.out.writeBytes(new byte[100_000]); // memory, which is only copied
        return file.out.toByteArray();
    }

    /** A whole file, in pieces of {@code piece} bytes, or unframed if that is 0. */
    static byte[] file(byte[] objects, int piece) {
        byte[] metadata = "{\"_timestamp\":\"then\",\"compression\":\"none\"}".getBytes(US_ASCII);
        ByteBuffer file = ByteBuffer.allocate(100 + 5 * objects.length);
        file.put("gVisorSF".getBytes(US_ASCII)).putLong(metadata.length).put(metadata);
        if (piece == 0) {
            file.put(objects);
        }
        for (int at = 0; piece > 0 && at < objects.length; at += piece) {
            int length = Math.min(piece, objects.length - at);
            file.putInt(length).put(objects, at, length);
        }
        return Arrays.copyOf(file.array(), file.position());
    }

    private void timer(int clock, boolean enabled, long next) {
        numbers(UINT, 9, STRUCT, TIMER, FIELDS, 2).clock(clock).numbers(STRUCT, SETTING, FIELDS, 2);
        numbers(enabled ? new long[] {BOOL, 1} : new long[] {NIL}).time(next);
    }

    private void type(String name, String... fields) {
        numbers(TYPE).string(name).numbers(fields.length);
        Arrays.stream(fields).forEach(this::string);
    }

    private FakeStateFile clock(int id) {
        return numbers(INTERFACE, 1, 0, 1, REF, id, 0);
    }

    private FakeStateFile time(long nanos) {
        return numbers(STRUCT, TIME).integer(nanos);
    }

    private FakeStateFile integer(long value) {
        return numbers(INT, value << 1 ^ value >> 63);
    }

    private FakeStateFile string(String text) {
        numbers(text.length()).out.writeBytes(text.getBytes(US_ASCII));
        return this;
    }

    private FakeStateFile numbers(long... values) {
        for (long value : values) {
            long rest = value;
            for (; Long.compareUnsigned(rest, 127) > 0; rest >>>= 7) {
                out.write((int) rest | 128);
            }
            out.write((int) rest);
        }
        return this;
    }
}
