package dev.sandglass.node.install;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.node.process.Deadline;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * The CRI's {@code Status} call, whose verbose answer holds the runtime's configuration.
 *
 * <p>It is the agent's only gRPC call, so its few HTTP/2 frames are written out here. A gRPC stack that speaks over Unix
 * sockets would be larger than the rest of the agent.
 */
final class CriStatus {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final int MAX_ANSWER_BYTES = 1 << 20;
    private static final byte[] PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII);
    private static final List<String> HEADERS = List.of(
            ":method", "POST",
            ":scheme", "http",
            ":path", "/runtime.v1.RuntimeService/Status",
            ":authority", "localhost",
            "content-type", "application/grpc",
            "te", "trailers");
    // gRPC's prefix (uncompressed, two bytes long), then StatusRequest{verbose: true}.
    private static final byte[] REQUEST = {0, 0, 0, 0, 2, 0x08, 1};
    private static final int GRPC_PREFIX_BYTES = 5;
    private static final int INFO_FIELD = 2;

    private static final int DATA = 0;
    private static final int HEADER_BLOCK = 1;
    private static final int RESET = 3;
    private static final int SETTINGS = 4;
    private static final int GO_AWAY = 7;
    private static final int WINDOW_UPDATE = 8;
    private static final int END_STREAM = 1;
    private static final int END_HEADERS = 4;
    private static final short INITIAL_WINDOW_SIZE = 4;

    private CriStatus() {}

    /** The configuration, as JSON. */
    static String config(Path socket) throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            Deadline.after(TIMEOUT).closes(channel);
            Channels.newOutputStream(channel).write(request());
            ByteBuffer answer = ByteBuffer.wrap(answer(new DataInputStream(Channels.newInputStream(channel))));
            if (answer.remaining() < GRPC_PREFIX_BYTES) {
                throw new IOException("its CRI plugin is not loaded");
            }
            return configIn(answer.position(GRPC_PREFIX_BYTES));
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            throw new IOException("its answer is cut short", e);
        }
    }

    private static byte[] request() {
        ByteArrayOutputStream headers = new ByteArrayOutputStream();
        for (int i = 0; i < HEADERS.size(); i++) {
            if (i % 2 == 0) {
                headers.write(0); // HPACK: a literal name and value follow.
            }
            headers.write(HEADERS.get(i).length());
            headers.writeBytes(HEADERS.get(i).getBytes(US_ASCII));
        }
        ByteBuffer request = ByteBuffer.allocate(512).put(PREFACE);
        frame(
                request,
                SETTINGS,
                0,
                0,
                ByteBuffer.allocate(6)
                        .putShort(INITIAL_WINDOW_SIZE)
                        .putInt(MAX_ANSWER_BYTES)
                        .array());
        frame(
                request,
                WINDOW_UPDATE,
                0,
                0,
                ByteBuffer.allocate(4).putInt(MAX_ANSWER_BYTES).array());
        frame(request, HEADER_BLOCK, END_HEADERS, 1, headers.toByteArray());
        frame(request, DATA, END_STREAM, 1, REQUEST);
        return Arrays.copyOf(request.array(), request.position());
    }

    private static void frame(ByteBuffer out, int type, int flags, int stream, byte[] payload) {
        out.putInt(payload.length << 8 | type).put((byte) flags).putInt(stream).put(payload);
    }

    /** The body of the answer, which is empty if the call failed. */
    private static byte[] answer(DataInputStream in) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        while (body.size() <= MAX_ANSWER_BYTES) {
            int lengthAndType = in.readInt();
            int type = lengthAndType & 0xff;
            int flags = in.readUnsignedByte();
            in.skipNBytes(Integer.BYTES); // The stream, of which there is one.
            byte[] payload = in.readNBytes(lengthAndType >>> 8);
            if (type == RESET || type == GO_AWAY) {
                throw new IOException("it broke the call off");
            }
            if (type == DATA) {
                body.writeBytes(payload);
            }
            if ((type == DATA || type == HEADER_BLOCK) && (flags & END_STREAM) != 0) {
                return body.toByteArray();
            }
        }
        throw new IOException("its answer is longer than 1 MiB");
    }

    /** Every field of StatusResponse, and of an entry in its map, is a tag, a length and that many bytes. */
    private static String configIn(ByteBuffer response) throws IOException {
        while (response.hasRemaining()) {
            boolean isInfo = varint(response) >> 3 == INFO_FIELD;
            ByteBuffer field = bytes(response);
            if (isInfo && taggedString(field).equals("config")) {
                return taggedString(field);
            }
        }
        throw new IOException("its status holds no configuration, so it is not containerd");
    }

    private static String taggedString(ByteBuffer message) {
        varint(message);
        return UTF_8.decode(bytes(message)).toString();
    }

    private static ByteBuffer bytes(ByteBuffer message) {
        int length = varint(message);
        ByteBuffer bytes = message.slice(message.position(), length);
        message.position(message.position() + length);
        return bytes;
    }

    private static int varint(ByteBuffer message) {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = message.get();
            value |= (part & 0x7f) << shift;
            if (part >= 0) {
                return value;
            }
        }
    }
}
