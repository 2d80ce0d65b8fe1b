package dev.sandglass.client.internal.guest;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.OptionalInt;

/**
 * Unpacks a tethered command's stdout or stderr. A frame is a length and that many bytes, and the last is -1 less the exit
 * code. Kubernetes' own status cannot be trusted: it says "Success" if its connection to the node breaks.
 * command_output.c is the other side.
 */
final class Frames {
    private final ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);
    private final OutputStream target;
    private int left;

    Frames(OutputStream target) {
        this.target = target;
    }

    /** Takes the next piece, which may begin and end anywhere in a frame. */
    void accept(ByteBuffer piece) throws IOException {
        while (piece.hasRemaining() && left >= 0) {
            if (left > 0) {
                byte[] bytes = new byte[Math.min(left, piece.remaining())];
                piece.get(bytes);
                left -= bytes.length;
                target.write(bytes);
            } else if (!header.put(piece.get()).hasRemaining()) {
                left = header.getInt(0);
                header.clear();
            }
        }
        target.flush();
    }

    /** Present once all the output has come. */
    OptionalInt exitCode() {
        return left < 0 ? OptionalInt.of(-1 - left) : OptionalInt.empty();
    }
}
