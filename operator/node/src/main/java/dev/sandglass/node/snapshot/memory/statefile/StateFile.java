package dev.sandglass.node.snapshot.memory.statefile;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/** The envelope of an uncompressed gVisor state file: a header with metadata, then the stream of objects. */
public final class StateFile implements Closeable {
    private static final byte[] MAGIC = "gVisorSF".getBytes(US_ASCII);
    private static final int MAX_METADATA_BYTES = 16 << 20;
    private static final int BUFFER_BYTES = 64 * 1024;

    private final BufferedInputStream file;
    private final byte[] header;
    private final boolean of2024;
    private final InputStream objects;

    private StateFile(BufferedInputStream file) throws IOException {
        this.file = file;
        this.header = readHeader();
        this.of2024 = Format2024.comesInPieces(file);
        this.objects = of2024 ? new Format2024.PieceInput(file) : file;
    }

    public static StateFile open(Path path) throws IOException {
        BufferedInputStream file = new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES);
        try {
            return new StateFile(file);
        } catch (IOException e) {
            file.close();
            throw e;
        }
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
        bytes.writeBytes(Format2024.readSignature(file, bytes.toByteArray()));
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

    private byte[] exactly(int length) throws IOException {
        byte[] bytes = file.readNBytes(length);
        if (bytes.length < length) {
            throw new StateFileException("it is truncated");
        }
        return bytes;
    }

    /** Fills the buffer from the stream of objects, as far as that goes, and returns the count of bytes. */
    int read(byte[] buffer, int length) throws IOException {
        return objects.readNBytes(buffer, 0, length);
    }

    /** Starts another state file with this one's header and framing, and returns its stream of objects. */
    public OutputStream createSibling(Path path) throws IOException {
        OutputStream out = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
        try {
            out.write(header);
        } catch (IOException e) {
            out.close();
            throw e;
        }
        return new BufferedOutputStream(of2024 ? new Format2024.PieceOutput(out) : out, BUFFER_BYTES);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
