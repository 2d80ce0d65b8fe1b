package dev.sandglass.node.snapshot.bucket;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** The next so many bytes of a stream, which it leaves open. An early end is an error, so that a cut connection does not look like damage. */
final class ExactStream extends InputStream {
    private final InputStream in;
    private long remaining;

    ExactStream(InputStream in, long length) {
        this.in = in;
        this.remaining = length;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (remaining == 0) {
            return -1;
        }
        int count = in.read(buffer, offset, (int) Math.min(length, remaining));
        if (count < 0) {
            throw new EOFException("a transfer broke off with " + remaining + " bytes to go");
        }
        remaining -= count;
        return count;
    }
}
