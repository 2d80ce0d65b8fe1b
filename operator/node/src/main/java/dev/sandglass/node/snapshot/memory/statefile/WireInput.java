package dev.sandglass.node.snapshot.memory.statefile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** The numbers and strings that gVisor's stream of objects is made of, with the position of each. */
public final class WireInput {
    private static final int MAX_NAME_BYTES = 1024;

    private final StateFile file;
    private final byte[] buffer = new byte[64 * 1024];
    private int next;
    private int limit;
    private long bufferPosition;

    public WireInput(StateFile file) {
        this.file = file;
    }

    /** How many bytes of the stream have been read. */
    public long position() {
        return bufferPosition + next;
    }

    public long unsigned() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            require();
            byte part = buffer[next++];
            value |= (part & 0x7fL) << shift;
            if (part >= 0) {
                return value;
            }
        }
        throw invalid("a number of more than 64 bits");
    }

    public long signed() throws IOException {
        long zigzag = unsigned();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    /** A count or a length, which must not exceed {@code max}. */
    long count(String what, long max) throws IOException {
        long count = unsigned();
        if (count < 0 || count > max) {
            throw invalid("more than " + max + " " + what);
        }
        return count;
    }

    String name() throws IOException {
        ByteArrayOutputStream name = new ByteArrayOutputStream();
        copy(count("bytes in a name", MAX_NAME_BYTES), name);
        return name.toString(UTF_8);
    }

    public void skip(long length) throws IOException {
        if (length < 0) {
            throw invalid("an impossible length");
        }
        copy(length, OutputStream.nullOutputStream());
    }

    public void copy(long length, OutputStream out) throws IOException {
        for (long left = length; left > 0; ) {
            require();
            int count = (int) Math.min(left, limit - next);
            out.write(buffer, next, count);
            next += count;
            left -= count;
        }
    }

    public void copyRest(OutputStream out) throws IOException {
        while (!atEnd()) {
            copy(limit - next, out);
        }
    }

    boolean atEnd() throws IOException {
        if (next == limit) {
            bufferPosition += limit;
            next = 0;
            limit = file.read(buffer, buffer.length);
        }
        return limit == 0;
    }

    private void require() throws IOException {
        if (atEnd()) {
            throw new StateFileException("it is truncated");
        }
    }

    StateFileException invalid(String what) {
        return new StateFileException("at byte " + position() + " of its objects it holds " + what);
    }

    public static void writeSigned(long value, OutputStream out) throws IOException {
        writeUnsigned((value << 1) ^ (value >> 63), out);
    }

    public static void writeString(String text, OutputStream out) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        writeUnsigned(bytes.length, out);
        out.write(bytes);
    }

    private static void writeUnsigned(long value, OutputStream out) throws IOException {
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            out.write((int) (rest & 0x7f) | 0x80);
        }
        out.write((int) rest);
    }
}
