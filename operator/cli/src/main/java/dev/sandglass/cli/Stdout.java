package dev.sandglass.cli;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Optional;

/** The command's own output. It keeps the cause of a failed write, which a PrintWriter drops. */
final class Stdout {
    private final PrintWriter writer;
    private String cause = "a write has failed";

    Stdout(OutputStream stream) {
        OutputStream watched = new FilterOutputStream(stream) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                try {
                    out.write(bytes, offset, length);
                } catch (IOException e) {
                    cause = String.valueOf(e.getMessage());
                    throw e;
                }
            }
        };
        writer = new PrintWriter(watched, true, Charset.defaultCharset());
    }

    PrintWriter writer() {
        return writer;
    }

    /** Flushes, and tells why any output is lost. */
    Optional<String> failure() {
        return writer.checkError() ? Optional.of(cause) : Optional.empty();
    }
}
