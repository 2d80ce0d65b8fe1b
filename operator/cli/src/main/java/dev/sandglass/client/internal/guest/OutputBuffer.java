package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.client.internal.ClientReason;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Collects a command's output, but not so much that a runaway guest could fill the heap. */
public final class OutputBuffer extends OutputStream {
    private static final int LIMIT = 16 << 20;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] data, int offset, int length) {
        if (length > LIMIT - bytes.size()) {
            throw ClientReason.OUTPUT_TOO_LARGE.because(
                    "the command has printed more than 16 MiB; give it a stream with Exec.stdout, Exec.stderr or Logs.to");
        }
        bytes.write(data, offset, length);
    }

    public String text() {
        return bytes.toString(UTF_8);
    }
}
