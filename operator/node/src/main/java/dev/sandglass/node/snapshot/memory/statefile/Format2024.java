package dev.sandglass.node.snapshot.memory.statefile;

import java.io.BufferedInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Where the checkpoints of gVisor 20240729 differ from those of current releases. */
public final class Format2024 {
    /** Its name for {@code ktime.SampledTimer}. */
    public static final String TIMER = "time.Timer";

    private Format2024() {}

    /** Takes the HMAC that follows a header out of the file; empty if there is none. */
    static byte[] readSignature(BufferedInputStream file, byte[] header) throws IOException {
        byte[] hmac = hmacOf(header);
        return Arrays.equals(peek(file, hmac.length), hmac) ? file.readNBytes(hmac.length) : new byte[0];
    }

    /** A piece is far shorter than 16 MiB, while a bare stream starts with a count that is never zero. */
    static boolean comesInPieces(BufferedInputStream objects) throws IOException {
        return Arrays.equals(peek(objects, 1), new byte[] {0});
    }

    /** An entry of a volume has no separate inode, and itself lacks an implementation if the node has no such file. */
    public static boolean isSynthetic(Struct entry) {
        return entry.number("impl") == 0;
    }

    private static byte[] hmacOf(byte[] bytes) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            // runsc uses an empty key. Java refuses that, and HMAC pads any key with zeros.
            mac.init(new SecretKeySpec(new byte[1], mac.getAlgorithm()));
            return mac.doFinal(bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JVM has HmacSHA256", e);
        }
    }

    private static byte[] peek(BufferedInputStream file, int length) throws IOException {
        file.mark(length);
        byte[] bytes = file.readNBytes(length);
        file.reset();
        return bytes;
    }

    /** Reads a stream in which a length stands before each piece. */
    static final class PieceInput extends InputStream {
        private final InputStream file;
        private long leftInPiece;

        PieceInput(InputStream file) {
            this.file = file;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            if (length > 0 && leftInPiece == 0 && !nextPiece()) {
                return -1;
            }
            int wanted = (int) Math.min(length, leftInPiece);
            if (file.readNBytes(buffer, offset, wanted) < wanted) {
                throw new StateFileException("it is truncated");
            }
            leftInPiece -= wanted;
            return wanted;
        }

        private boolean nextPiece() throws IOException {
            byte[] length = file.readNBytes(Integer.BYTES);
            if (length.length == 0) {
                return false;
            }
            if (length.length < Integer.BYTES) {
                throw new StateFileException("it is truncated");
            }
            leftInPiece = Integer.toUnsignedLong(ByteBuffer.wrap(length).getInt());
            if (leftInPiece == 0) {
                throw new StateFileException("it holds an empty piece");
            }
            return true;
        }
    }

    /** Makes a piece of each write. */
    static final class PieceOutput extends FilterOutputStream {
        PieceOutput(OutputStream out) {
            super(out);
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (length > 0) {
                out.write(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
                out.write(bytes, offset, length);
            }
        }
    }
}
