package dev.sandglass.node.checkpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The envelope of an uncompressed gVisor state file: a header with metadata, then the stream of objects.
 *
 * <p>Releases of 2024 end the header with its HMAC, and put a length before each piece of the stream. Later ones do
 * neither.
 */
final class StateFile implements Closeable {
    private static final byte[] MAGIC = "gVisorSF".getBytes(US_ASCII);
    private static final int MAX_METADATA_BYTES = 16 << 20;
    private static final int BUFFER_BYTES = 64 * 1024;

    private final DataInputStream file;
    private final byte[] header;
    private final boolean framed;
    private long leftInPiece;

    private StateFile(DataInputStream file) throws IOException {
        this.file = file;
        this.header = readHeader();
        // A piece is far shorter than 16 MiB, while a bare stream starts with a count that is never zero.
        this.framed = Arrays.equals(peek(1), new byte[] {0});
    }

    static StateFile open(Path path) throws IOException {
        DataInputStream file = new DataInputStream(new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES));
        try {
            return new StateFile(file);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    boolean isOf2024() {
        return framed;
    }

    private byte[] readHeader() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] start = exactly(MAGIC.length + Long.BYTES);
        if (!Arrays.equals(start, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            throw new StateFileException("it does not start as one");
        }
        long length = ByteBuffer.wrap(start).getLong(MAGIC.length);
        if (length < 0 || length > MAX_METADATA_BYTES) {
            throw new StateFileException("its metadata is longer than 16 MiB");
        }
        byte[] metadata = exactly((int) length);
        if (!isUncompressed(metadata)) {
            throw new StateFileException("its metadata does not say that it is uncompressed");
        }
        bytes.writeBytes(start);
        bytes.writeBytes(metadata);
        byte[] hmac = hmacOf(bytes.toByteArray());
        if (Arrays.equals(peek(hmac.length), hmac)) {
            bytes.writeBytes(exactly(hmac.length));
        }
        return bytes.toByteArray();
    }

    // Token by token: as a tree, 16 MiB of JSON could fill the heap.
    private static boolean isUncompressed(byte[] metadata) {
        try (JsonParser json = new JsonFactory().createParser(metadata)) {
            json.nextToken();
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                json.nextToken();
                if (key.equals("compression")) {
                    return "none".equals(json.getText());
                }
            }
            return false;
        } catch (IOException notJson) {
            return false;
        }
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

    private byte[] peek(int length) throws IOException {
        file.mark(length);
        byte[] bytes = file.readNBytes(length);
        file.reset();
        return bytes;
    }

    private byte[] exactly(int length) throws IOException {
        byte[] bytes = file.readNBytes(length);
        if (bytes.length < length) {
            throw new StateFileException("it is truncated");
        }
        return bytes;
    }

    /** Fills the buffer from the stream of objects, as far as that goes, and returns the count of bytes. */
    int read(byte[] buffer, int length) throws IOException {
        if (!framed) {
            return file.readNBytes(buffer, 0, length);
        }
        int count = 0;
        while (count < length && (leftInPiece > 0 || nextPiece())) {
            int wanted = (int) Math.min(length - count, leftInPiece);
            if (file.readNBytes(buffer, count, wanted) < wanted) {
                throw new StateFileException("it is truncated");
            }
            count += wanted;
            leftInPiece -= wanted;
        }
        return count;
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

    /** Starts another state file with this one's header and framing, and returns its stream of objects. */
    OutputStream createSibling(Path path) throws IOException {
        OutputStream out = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
        try {
            out.write(header);
        } catch (IOException e) {
            out.close();
            throw e;
        }
        return new BufferedOutputStream(framed ? new Framing(out) : out, BUFFER_BYTES);
    }

    private static final class Framing extends FilterOutputStream {
        Framing(OutputStream out) {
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

    @Override
    public void close() throws IOException {
        file.close();
    }
}
